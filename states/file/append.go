package file

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gosalt/modules/file"
	"gosalt/states"
)

// Addition is what file.append and file.prepend share.
type Addition struct {
	Edited
	Text     []string `salt:"text" doc:"The text, or a list of texts, each of which is looked for by itself."`
	Makedirs bool     `salt:"makedirs" doc:"Create the missing directories above the file."`
	Snippets
	file.Showing
}

func (a Addition) Validate() error {
	if a.Text == nil && a.Source == nil && a.Sources == nil {
		return errors.New("give text, source or sources")
	}
	return nil
}

// read returns the file, which need not exist, and the texts to add.
func (a Addition) read(ctx context.Context, env *states.Env) (file.Document, []string, error) {
	doc, err := a.Edited.read(env, true)
	if err == nil && !doc.Exists() {
		err = file.CheckParent(env.View(), doc.Path, a.Makedirs)
	}
	if err != nil {
		return doc, nil, err
	}
	texts, err := a.texts(ctx, env)
	if texts == nil {
		texts = slices.Clone(a.Text)
	}
	return doc, texts, err
}

func (a Addition) plan(env *states.Env, doc file.Document, verb string, texts []string, add func(string, []string) string) states.Plan {
	lines := linesOfAll(texts)
	return revision{
		Document: doc, Saving: file.Saving{Showing: a.Showing}, updated: add(doc.Text, lines),
		unchanged: fmt.Sprintf("File %s is in correct state", a.Name),
		pending:   fmt.Sprintf("File %s is set to be updated", a.Name),
		done:      fmt.Sprintf("%s %d lines", verb, len(lines)),
	}.plan(env)
}

func linesOfAll(texts []string) (lines []string) {
	for _, text := range texts {
		lines = append(lines, file.SplitLines(text)...)
	}
	return lines
}

// holdsWords reports whether whole lines of text consist of the words of wanted, however they are spaced.
func holdsWords(text, wanted string) bool {
	words := strings.FieldsFunc(wanted, func(r rune) bool { return strings.ContainsRune(" \t\r\n", r) })
	// The expression is a hundred times slower than these, which decide most cases.
	if strings.Contains(text, "\n"+wanted+"\n") {
		return true
	}
	if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
		return false
	}
	for i, word := range words {
		words[i] = regexp.QuoteMeta(word)
	}
	expression, err := regexp.Compile(`(?m)^\s*` + strings.Join(words, `\s*`) + `\s*$`)
	if err != nil {
		return holdsExactly(text, wanted) // it is not UTF-8
	}
	return expression.MatchString(text)
}

func holdsExactly(text, wanted string) bool {
	return strings.Contains(strings.ReplaceAll(text, "\r\n", "\n"), strings.Join(file.SplitLines(wanted), "\n"))
}

type Append struct {
	Addition
	IgnoreWhitespace bool `salt:"ignore_whitespace" default:"true" doc:"Count the text as present however it is spaced."`
}

func (a Append) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	doc, texts, err := a.read(ctx, env)
	if err != nil {
		return states.Plan{}, err
	}
	holds := holdsExactly
	if a.IgnoreWhitespace {
		holds = holdsWords
	}
	texts = slices.DeleteFunc(texts, func(text string) bool { return holds(doc.Text, text) })
	return a.plan(env, doc, "Appended", texts, file.AppendLines), nil
}
