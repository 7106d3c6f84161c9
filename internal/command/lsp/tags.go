package lsp

import (
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/jinja"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// imported is a name of another template or, without one, all of it.
type imported struct{ template, name string }

// words are those of one tag.
type words []expr.Word

// mark returns "" for a string, and beyond the ends.
func (w words) mark(i int) string {
	if i < 0 || i >= len(w) || w[i].IsString {
		return ""
	}
	return w[i].Text
}

// after returns the index that follows the bracket which closes the one at i.
func (w words) after(i int) int {
	for depth := 0; i < len(w); i++ {
		switch w.mark(i) {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return i
}

// inner returns the span of a word without its quotes.
func inner(word expr.Word) span {
	if word.IsString {
		return span{word.Start + 1, word.End - 1}
	}
	return span{word.Start, word.End}
}

// readTags adds the symbols of the Jinja, and returns the text with blanks for statements and letters for what is printed.
func (d *document) readTags() text {
	plain := []byte(d.content)
	for _, tag := range jinja.Index(&diag.Source{Text: d.content}, jinja.DefaultSyntax()) {
		if len(tag.Words) == 0 {
			continue
		}
		before := len(d.symbols)
		d.addTag(tag)
		d.addStrays(tag.Words, d.symbols[before:])
		start := max(strings.LastIndexByte(d.content[:tag.Words[0].Start], '{'), 0)
		end := tag.Words[len(tag.Words)-1].End
		end += strings.IndexByte(d.content[end:], '}') + 1
		filler := byte(' ')
		if tag.Keyword == "" {
			filler = 'x'
			start = max(start-1, 0)
			end += len(d.content[end:]) - len(strings.TrimPrefix(d.content[end:], "}"))
		}
		for i := start; i < end; i++ {
			if plain[i] == '\n' {
				filler = ' '
			} else {
				plain[i] = filler
			}
		}
	}
	return text{string(plain), d.starts}
}

func (d *document) addTag(tag jinja.Tag) {
	w := words(tag.Words)
	template := d.addLoaded(tag)
	for i, word := range w {
		isWord := func(name jinja.Name) bool { return word.IsName && name.Pos == word.Pos && name.Variable == word.Text }
		switch {
		case word.IsString && strings.HasPrefix(d.at(inner(word)), "salt://"):
			d.add(span{inner(word).start + len("salt://"), inner(word).end}, fileSymbol, "")
		case slices.ContainsFunc(tag.Defines, isWord):
			d.addDefinition(w, i, template)
		case slices.ContainsFunc(tag.Reads, isWord):
			last, next := d.addChain(w, i)
			if tag.Keyword == "set" && i == 3 && next == len(w) && last.name+last.owner != "" {
				d.aliases[w.mark(1)] = last
			}
		}
	}
}

func (d *document) addStrays(w words, known []symbol) {
	for i, word := range w {
		isKey := func(named symbol) bool { return named.kind == keySymbol && named.span == inner(word) }
		if strings.HasPrefix(word.Text+":", params+":") && !slices.ContainsFunc(known, isKey) && !w.isCompared(i) {
			name := word.Text
			if word.IsString {
				name = w.spelling(i)
			}
			d.strays = append(d.strays, symbol{span: inner(word), name: name})
		}
	}
}

// isCompared holds for a word beside == or !=, or in a literal list, as one of the keys that a loop skips is.
func (w words) isCompared(i int) bool {
	if w.mark(i-1) == "==" || w.mark(i-1) == "!=" {
		return true
	}
	for i > 0 && (w[i].IsString || w.mark(i) == ",") {
		i--
	}
	return (w.mark(i) == "(" || w.mark(i) == "[") && (w.mark(i-1) == "=" || w.mark(i-1) == "in" && w.mark(0) != "for") && w.mark(i+2) == ","
}

// addLoaded takes the last string for the template of a tag that computes it, as in tpldir ~ '/map.jinja'.
func (d *document) addLoaded(tag jinja.Tag) string {
	for _, word := range slices.Backward(tag.Words) {
		if word.IsString && (tag.Loads != "" || tag.Computed) {
			d.add(inner(word), fileSymbol, tag.Keyword)
			return word.Text
		}
	}
	return ""
}

func (d *document) addDefinition(w words, i int, template string) {
	name := w[i].Text
	d.symbols = append(d.symbols, symbol{span: inner(w[i]), kind: variableSymbol, name: name, defines: true})
	switch {
	case template == "":
	case w.mark(0) != "from":
		d.imports[name] = imported{template, ""}
	case w.mark(i-1) == "as":
		d.imports[name] = imported{template, w.mark(i - 2)}
	default:
		d.imports[name] = imported{template, name}
	}
}

// addChain adds a variable and its steps. It returns the last, and the index of the word that follows.
func (d *document) addChain(w words, i int) (symbol, int) {
	switch w[i].Text {
	case "pillar":
		return d.addSteps(w, i+1, symbol{kind: keySymbol})
	case "salt":
		return d.addCall(w, i+1)
	}
	d.add(inner(w[i]), variableSymbol, "")
	return d.addSteps(w, i+1, symbol{kind: memberSymbol, owner: w[i].Text})
}

// addSteps follows .a, ['a'] and .get('a') from the word at i.
func (d *document) addSteps(w words, i int, last symbol) (symbol, int) {
	for {
		step, next := i+1, i+2
		switch {
		case w.mark(i) == "[":
			next = w.after(i)
		case w.mark(i) == "." && w.mark(i+1) == "get" && w.mark(i+2) == "(":
			step = i + 3
			next = w.after(i + 2)
		case w.mark(i) != "." || w.mark(i+2) == "(" && builtin.HasMethod(value.NewDict(), w.mark(i+1)):
			return last, i
		}
		if step >= len(w) {
			return last, i
		}
		name := w[step].Text
		if next != i+2 || w.mark(i) == "[" {
			name = w.spelling(step)
		}
		last = d.addStep(last, inner(w[step]), name)
		i = next
	}
}

// spelling returns the key that starts with the word at i.
func (w words) spelling(i int) string {
	switch {
	case !w[i].IsString:
		return "*"
	case i+1 == len(w) || slices.Contains([]string{",", ")", "]", "}", "%"}, w.mark(i+1)):
		return starred(w[i].Text)
	}
	return starred(w[i].Text) + "*"
}

// starred cuts a key at the first mark of a format or of Jinja.
func starred(key string) string {
	if at := strings.IndexAny(key, "%{"); at >= 0 {
		return key[:at] + "*"
	}
	return key
}

func (d *document) addStep(last symbol, at span, name string) symbol {
	next := symbol{span: at, kind: last.kind, name: joinKey(last.name, name), owner: last.owner}
	if last.name != "" {
		next.firstStep = strings.Count(last.name, ":") + 1
		d.symbols[len(d.symbols)-1].continues = true
	}
	d.symbols = append(d.symbols, next)
	return next
}

func joinKey(above, below string) string {
	if above == "" || below == "" {
		return above + below
	}
	return above + ":" + below
}

// addCall reads what follows salt: a function and, if that reads the pillar, its key.
func (d *document) addCall(w words, i int) (symbol, int) {
	switch {
	case w.mark(i) == "[" && i+1 < len(w) && w[i+1].IsString:
		d.add(inner(w[i+1]), callSymbol, "")
		i += 3
	case w.mark(i) == "." && w.mark(i+2) == "." && i+3 < len(w):
		d.add(span{w[i+1].Start, w[i+3].End}, callSymbol, "")
		i += 4
	case w.mark(i) == "." && i+1 < len(w):
		d.add(inner(w[i+1]), callSymbol, "")
	default:
		return symbol{}, i
	}
	readers := []string{"pillar.get", "pillar.fetch", "pillar.keys", "config.get", "config.option"}
	if slices.Contains(readers, d.symbols[len(d.symbols)-1].name) && w.mark(i) == "(" && i+1 < len(w) && w[i+1].IsString {
		return d.addSteps(w, w.after(i), d.addStep(symbol{kind: keySymbol}, inner(w[i+1]), w.spelling(i+1)))
	}
	return symbol{}, i
}
