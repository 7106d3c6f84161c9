package test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"gosalt/engine/sim"
	"gosalt/engine/sim/profile"
	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/states"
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
	machine := j.run.Host()
	info, err := host.OrAbsent(machine.Lstat(path))
	switch exists := info.Kind != host.Absent; {
	case err == nil && !exists && unknownWriter(j.run, name) != "":
		return diag.Errorf(diag.Pos{}, "what '%s' writes to %s is known only on a real node", unknownWriter(j.run, name), path).
			Note("give its source, or an /etc/passwd with its owner, under files:")
	case err != nil, want == value.Bool(exists):
		return err
	case !exists:
		return fmt.Errorf("there is no %s", path)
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
		faults.Add(err)
		if err == nil {
			faults.Add(j.checkText(expected, path, string(data)))
		}
	}
	return faults.Err()
}

// unknownWriter returns the ID of a state that would make the named file on a real node, or "".
func unknownWriter(run *sim.Node, name string) string {
	for _, result := range run.Outcome.Results {
		if !result.Unknown || result.Chunk.Name != name {
			continue
		}
		remover, ok := run.Job.Decoded(result.Chunk).State.(states.Remover)
		if !ok || !remover.Removes(host.Thing{Kind: host.FileThing, Name: name}) {
			return result.Chunk.ID
		}
	}
	return ""
}

// withFolders returns the test with the folders that its expected files waited for, as a package would bring
// them, or nil if there are none.
func (c *Case) withFolders(run *sim.Node) *Case {
	files := profile.Files{}
	for _, entry := range c.Expect.Files {
		path, err := host.ParsePath(value.Text(entry.Key))
		if err != nil || unknownWriter(run, string(path)) == "" {
			continue
		}
		if _, err := run.Image().Lstat(path.Dir()); err != nil {
			files[path.Dir()] = image.File{Dir: true}
		}
	}
	maps.Copy(files, c.Files)
	if len(files) == len(c.Files) {
		return nil
	}
	supplied := *c
	supplied.Files = files
	return &supplied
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
		faults.Add(err)
		if err != nil {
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
	lines := strings.Split(strings.TrimSuffix(j.run.Secrets().Document(strings.TrimPrefix(text, "--- \n+++ \n")), "\n"), "\n")
	if more := len(lines) - shownLines; more > 0 {
		lines = append(lines[:shownLines], fmt.Sprintf("(and %d more lines)", more))
	}
	return &diag.Error{Cause: cause, Notes: lines}
}
