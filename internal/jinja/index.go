package jinja

import (
	"slices"

	"gosalt/internal/diag"
	"gosalt/internal/jinja/expr"
)

// Tag is what one tag of a template defines and reads.
type Tag struct {
	// Lines are the first and the last of the tag.
	Lines [2]int
	// Keyword starts a statement, and is empty in a tag that prints. Words has all of the tag.
	Keyword        string
	Words          []expr.Word
	Defines, Reads []Name
	// Loads is the template that the tag imports, includes or extends. Computed says that only a run can tell which.
	Loads    string
	Computed bool
}

// Name is a variable with the constant steps that follow it, as in grains.os or salt['cmd.run'].
type Name struct {
	Variable string
	Steps    []string
	Pos      diag.Pos
}

// Index lists a template's tags in order, as far as it can be read. It needs no well-formed statement.
func Index(source *diag.Source, syntax Syntax) []Tag {
	scanner := newScanner(source, syntax)
	var tags []Tag
	for {
		kind := scanner.next(func(string, int) {})
		if kind == noTag {
			return tags
		}
		words := scanner.Words()
		tag := indexTag(words, kind == blockTag)
		tag.Words = words
		if kind == blockTag && len(words) > 0 {
			tag.Keyword = words[0].Text
		}
		tag.Lines = [2]int{scanner.tagLine, scanner.line}
		tags = append(tags, tag)
	}
}

func indexTag(words []expr.Word, isStatement bool) Tag {
	if !isStatement || len(words) == 0 {
		return Tag{Reads: namesIn(words)}
	}
	rest := words[1:]
	around := func(mark string) (before, after []expr.Word) {
		at := slices.IndexFunc(rest, func(word expr.Word) bool { return word.Text == mark && !word.IsString })
		if at < 0 {
			return rest, nil
		}
		return rest[:at], rest[at+1:]
	}
	switch words[0].Text {
	case "set", "with":
		targets, expression := around("=")
		return Tag{Defines: namesIn(targets), Reads: namesIn(expression)}
	case "for":
		targets, expression := around("in")
		return Tag{Defines: namesIn(targets), Reads: namesIn(expression)}
	case "macro":
		return Tag{Defines: namesIn(rest[:min(len(rest), 1)])}
	case "from":
		return loading(around("import"))
	case "import", "import_yaml", "import_json", "import_text", "include", "extends":
		return loading(around("as"))
	case "load_yaml", "load_json", "load_text":
		return Tag{Defines: namesIn(rest)}
	}
	return Tag{Reads: namesIn(rest)}
}

func loading(template, targets []expr.Word) Tag {
	tag := Tag{Defines: namesIn(targets), Reads: namesIn(template), Computed: true}
	if len(template) > 0 && template[0].IsString && !slices.ContainsFunc(template[1:], func(word expr.Word) bool { return !isKeyword(word) }) {
		tag.Loads = template[0].Text
		tag.Computed = false
	}
	return tag
}

func isKeyword(word expr.Word) bool {
	switch word.Text {
	case "and", "or", "not", "in", "is", "if", "else", "as", "with", "without", "context", "ignore", "missing", "recursive",
		"true", "false", "none", "True", "False", "None":
		return word.IsName
	}
	return false
}

// namesIn leaves out attributes, filters, tests and the names of keyword arguments.
func namesIn(words []expr.Word) []Name {
	mark := func(i int) string {
		if i < 0 || i >= len(words) || words[i].IsString {
			return ""
		}
		return words[i].Text
	}
	var names []Name
	for i, word := range words {
		before := mark(i - 1)
		isTest := before == "is" || before == "not" && mark(i-2) == "is"
		if !word.IsName || isKeyword(word) || before == "." || before == "|" || isTest || mark(i+1) == "=" {
			continue
		}
		name := Name{Variable: word.Text, Pos: word.Pos}
		for next := i + 1; next+1 < len(words); next += 2 {
			isItem := mark(next) == "[" && words[next+1].IsString && mark(next+2) == "]"
			if !isItem && (mark(next) != "." || !words[next+1].IsName) {
				break
			}
			name.Steps = append(name.Steps, words[next+1].Text)
			if isItem {
				next++
			}
		}
		names = append(names, name)
	}
	return names
}
