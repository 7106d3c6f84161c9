package file

import (
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// AppendLines returns text with lines after it.
func AppendLines(text string, lines []string) string {
	if len(lines) == 0 {
		return text
	}
	return terminated(text) + endEach(lines, lineEnding(text))
}

// PrependLines returns text with lines before it.
func PrependLines(text string, lines []string) string {
	return endEach(lines, lineEnding(text)) + text
}

type appendCall struct {
	Subject
	Lines []string `salt:"lines,rest" doc:"The lines to add."`
	Args  []string `salt:"args" doc:"The lines, as a keyword argument, for those that hold an equals sign."`
}

func (a appendCall) add(h host.Host, verb string, optional bool, add func(string, []string) string) (value.Value, error) {
	if a.Args != nil {
		a.Lines = a.Args
	}
	doc, err := ReadDocument(h, a.Path, optional)
	if err == nil {
		err = doc.Save(h, add(doc.Text, a.Lines), "", host.Attrs{})
	}
	return value.Str(fmt.Sprintf("%s %d lines to \"%s\"", verb, len(a.Lines), a.Path)), err
}

func (a appendCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return a.add(h, "Wrote", false, AppendLines)
}

type prependCall struct{ appendCall }

func (p prependCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return p.add(h, "Prepended", true, PrependLines)
}
