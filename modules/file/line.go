package file

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

// LineEdit is the edit of file.line.
type LineEdit struct {
	Content  *string `salt:"content" doc:"The line."`
	Match    string  `salt:"match" doc:"The lines to replace or delete, as a regular expression or a piece of text; by default content."`
	Mode     string  `salt:"mode,required" doc:"What to do: ensure, insert, replace or delete."`
	Location string  `salt:"location" doc:"Where to insert, in place of before and after: start or end."`
	Before   string  `salt:"before" doc:"The one line that content precedes, as a regular expression or a piece of text."`
	After    string  `salt:"after" doc:"The one line that content follows, as a regular expression or a piece of text."`
	Showing
	Backup bool `salt:"backup" doc:"Keep a dated copy of the file as it was, beside it."`
	Quiet  bool `salt:"quiet" doc:"Make the execution function answer False for a missing file."`
	Indent bool `salt:"indent" default:"true" doc:"Indent the line as its neighbour is."`
}

func (e LineEdit) Validate() error {
	switch mode, anchored := strings.ToLower(e.Mode), e.Before != "" || e.After != ""; {
	case !slices.Contains([]string{"ensure", "insert", "replace", "delete"}, mode):
		return fmt.Errorf("unknown mode %q; use ensure, insert, replace or delete", e.Mode)
	case e.Content == nil && (mode != "delete" || e.Match == ""):
		return errors.New("content can only be left out if mode is delete and there is a match")
	case mode == "insert" && e.Location != "" && e.Location != "start" && e.Location != "end":
		return fmt.Errorf("unknown location %q; use start or end", e.Location)
	case mode == "insert" && e.Location == "" && !anchored:
		return errors.New("the mode insert needs location, before or after")
	case mode == "ensure" && !anchored:
		return errors.New("the mode ensure needs before or after")
	}
	return nil
}

// Saving returns how the edit is written.
func (e LineEdit) Saving() Saving {
	saving := Saving{Showing: e.Showing}
	if e.Backup {
		saving.Backup = Suffix(time.Now().Format(".2006-01-02-15-04-05"))
	}
	return saving
}

// Edit returns text with the edit made. Editing the result again changes nothing.
func (e LineEdit) Edit(text string) (string, error) {
	whole := terminated(text)
	editor := lineEditor{LineEdit: e, lines: slices.Collect(strings.Lines(whole)), ending: lineEnding(text)}
	if e.Content != nil {
		editor.content = strings.TrimRight(*e.Content, " \t\r\n")
	}
	var err error
	switch e.Mode = strings.ToLower(e.Mode); {
	case e.Mode == "delete", e.Mode == "replace":
		err = editor.replaceMatches(e.Mode == "delete")
	case e.Mode == "insert" && e.Location != "":
		editor.insertAtEdge()
	default:
		err = editor.insertAtAnchors(e.Mode == "ensure")
	}
	updated := strings.Join(editor.lines, "")
	if whole != text {
		updated = withoutEnding(updated)
	}
	return updated, err
}

type lineEditor struct {
	LineEdit
	// lines all have their endings.
	lines           []string
	content, ending string
}

// find returns the indexes of the lines that hold text, as it is or as a regular expression.
func (e *lineEditor) find(lines []string, text string) (indexes []int, err error) {
	if text == "" {
		return nil, nil
	}
	// Text that is no regular expression can still be found as it is.
	expression, _ := pattern.Compile(text, pattern.DotAll)
	for i, line := range lines {
		var match *pattern.Match
		if expression != nil {
			if match, err = expression.Search(withoutReturns(line)); err != nil {
				return nil, err
			}
		}
		if match != nil || strings.Contains(line, text) {
			indexes = append(indexes, i)
		}
	}
	return indexes, nil
}

// styled returns the content, ended and indented like model.
func (e *lineEditor) styled(model string) string {
	content := e.content
	if e.Indent {
		content = model[:len(model)-len(strings.TrimLeft(model, " \t"))] + strings.TrimLeft(content, " \t\r\n")
	}
	return strings.ReplaceAll(withoutReturns(content), "\n", e.ending) + e.ending
}

func (e *lineEditor) height() int { return strings.Count(e.styled(""), "\n") }

// standsAt reports whether the content starts at a line.
func (e *lineEditor) standsAt(index int) bool {
	end := index + e.height()
	if index < 0 || end > len(e.lines) {
		return false
	}
	present := strings.TrimRight(withoutReturns(strings.Join(e.lines[index:end], "")), " \t\n")
	return present == withoutReturns(e.content) || e.Indent && strings.TrimSpace(present) == strings.TrimSpace(withoutReturns(e.content))
}

func (e *lineEditor) standsWithin(from, to int) bool {
	for index := from; index < to; index++ {
		if e.standsAt(index) {
			return true
		}
	}
	return false
}

// replaceMatches reaches at once the text that Salt reaches over several runs, one match in each.
func (e *lineEditor) replaceMatches(remove bool) error {
	wanted := e.Match
	if wanted == "" && e.Before == "" && e.After == "" {
		wanted = *e.Content
	}
	matches, err := e.find(e.lines, wanted)
	for _, index := range matches {
		if remove {
			e.lines[index] = ""
			continue
		}
		replacement := slices.Collect(strings.Lines(e.styled(e.lines[index])))
		again, err := e.find(replacement, wanted)
		if len(again) == 0 || len(replacement) == 1 || !e.standsAt(index-again[0]) {
			e.lines[index] = strings.Join(replacement, "")
		}
		if err != nil || len(again) > 0 {
			return err
		}
	}
	return err
}

// insertAtEdge accepts the line anywhere, or else two states that add to one end would take turns for ever.
func (e *lineEditor) insertAtEdge() {
	switch {
	case e.standsWithin(0, len(e.lines)):
	case e.Location == "start":
		e.Indent = false
		e.lines = slices.Insert(e.lines, 0, e.styled(""))
	default:
		e.lines = append(e.lines, e.styled(""))
	}
}

// anchor returns the index of the one line that matches, or -1 if none does.
func (e *lineEditor) anchor(argument, text string) (int, error) {
	matches, err := e.find(e.lines, text)
	matches = slices.DeleteFunc(matches, e.standsAt) // the content may match too, once it is in
	switch {
	case err != nil, len(matches) == 0:
		return -1, err
	case len(matches) > 1:
		return -1, fmt.Errorf("%s must match one line, but matches lines %d and %d", argument, matches[0]+1, matches[1]+1)
	}
	return matches[0], nil
}

func (e *lineEditor) insertAtAnchors(ensure bool) error {
	after, errAfter := e.anchor("after", e.After)
	before, errBefore := e.anchor("before", e.Before)
	switch err := errors.Join(errAfter, errBefore); {
	case err != nil:
		return err
	case after < 0 && before < 0:
		return diag.Errorf(diag.Pos{}, "neither before nor after was found in the file").OfKind(host.ErrNoText)
	case before < 0:
		if !e.standsAt(after + 1) {
			e.lines = slices.Insert(e.lines, after+1, e.styled(e.lines[after]))
		}
	case e.standsAt(before - e.height()), after >= 0 && e.standsWithin(after+1, before):
	case !ensure:
		e.lines = slices.Insert(e.lines, before, e.styled(e.lines[before]))
	case after < 0 && before == 0:
		e.lines = slices.Insert(e.lines, 0, e.styled(""))
	case after < 0, after+1 == before:
		e.lines = slices.Insert(e.lines, before, e.styled(e.lines[before-1]))
	case after+2 == before:
		e.lines[after+1] = e.styled(e.lines[after])
	default:
		return fmt.Errorf("ensure needs at most one line between after (line %d) and before (line %d)", after+1, before+1)
	}
	return nil
}

type lineCall struct {
	Subject
	LineEdit
}

func (l lineCall) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	doc, err := ReadDocument(h, l.Path, l.Quiet)
	if err != nil || !doc.Exists() {
		return value.Bool(false), err
	}
	return diffOrFalse(l.Saving().rewrite(env, h, doc, false, l.Edit))
}
