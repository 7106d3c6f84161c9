package suite

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/pattern"
	"gosalt/internal/value"
	"gosalt/modules/file"
)

// shownLines bounds the diff or the text that a failure quotes.
const shownLines = 60

// fileExpectation is the long form of an entry of `files`.
type fileExpectation struct {
	Content  *string    `salt:"content"`
	Contains []string   `salt:"contains"`
	Lacks    []string   `salt:"lacks"`
	Matches  []string   `salt:"matches"`
	Mode     *host.Mode `salt:"mode"`
	User     string     `salt:"user"`
	Group    string     `salt:"group"`
	Target   string     `salt:"target"`
}

func (j *judge) managedFile(_ context.Context, name string, want value.Value) error {
	path, err := host.ParsePath(name)
	if err != nil {
		return err
	}
	machine := j.run.Node.Host()
	info, err := host.OrAbsent(machine.Lstat(path))
	switch exists := info.Kind != host.Absent; {
	case err != nil, want == value.Bool(exists):
		return err
	case !exists:
		return diag.Errorf(diag.Pos{}, "there is no %s", path).Note(j.unknownNote(name))
	case want == value.Bool(false):
		return fmt.Errorf("%s exists, but should not", path)
	}
	fields, isMapping := want.(*value.Dict)
	if !isMapping {
		fields = value.NewDict().With("content", want)
	}
	var expected fileExpectation
	if err := args.Bind(&expected, value.Args{Keywords: fields}); err != nil {
		return err
	}
	var faults diag.List
	faults.Add(expected.checkAttributes(machine, path, info))
	if expected.Content != nil || len(expected.Contains)+len(expected.Lacks)+len(expected.Matches) > 0 {
		data, err := host.ReadFile(machine, path)
		if faults.Add(err); err == nil {
			faults.Add(j.checkText(expected, path, string(data)))
		}
	}
	return faults.Err()
}

func (j *judge) unknownNote(name string) string {
	for _, result := range j.run.Outcome.Results {
		if result.Unknown && result.Chunk.Name == name {
			return "what '" + result.Chunk.ID + "' writes is known only on a real node; give its source under files:"
		}
	}
	return ""
}

func (e fileExpectation) checkAttributes(machine host.View, path host.Path, info host.Info) error {
	var faults diag.List
	check := func(what, got, want string) {
		if want != "" && got != want {
			faults.Add(fmt.Errorf("the %s of %s is %q, but should be %q", what, path, got, want))
		}
	}
	if e.Mode != nil {
		check("mode", info.Mode.String(), e.Mode.String())
	}
	user, _ := machine.UserByID(info.UID) // an id without an account has no name to match
	group, _ := machine.GroupByID(info.GID)
	check("user", user.Name, e.User)
	check("group", group.Name, e.Group)
	check("target", info.Target, e.Target)
	return faults.Err()
}

func (j *judge) checkText(expected fileExpectation, path host.Path, text string) error {
	var faults diag.List
	if expected.Content != nil && *expected.Content != text {
		faults.Add(j.quote(fmt.Errorf("%s differs (- expected, + written)", path), file.TextDiff(*expected.Content, text)))
	}
	for _, part := range expected.Contains {
		if !strings.Contains(text, part) {
			faults.Add(j.quote(fmt.Errorf("%s lacks %q", path, part), text))
		}
	}
	for _, part := range expected.Lacks {
		if strings.Contains(text, part) {
			faults.Add(fmt.Errorf("%s holds %q, but should not", path, part))
		}
	}
	for _, expression := range expected.Matches {
		compiled, err := pattern.Compile(expression, pattern.Multiline)
		if faults.Add(err); err != nil {
			continue
		}
		if match, err := compiled.Search(text); match == nil {
			faults.Add(j.quote(errors.Join(fmt.Errorf("nothing in %s matches %s", path, expression), err), text))
		}
	}
	return faults.Err()
}

// quote adds a text or a diff to a fault, a line to a note.
func (j *judge) quote(cause error, text string) error {
	lines := strings.Split(strings.TrimSuffix(j.run.Node.Secrets().Document(strings.TrimPrefix(text, "--- \n+++ \n")), "\n"), "\n")
	if more := len(lines) - shownLines; more > 0 {
		lines = append(lines[:shownLines], fmt.Sprintf("(and %d more lines)", more))
	}
	return &diag.Error{Cause: cause, Notes: lines}
}
