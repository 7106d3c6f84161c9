package test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/engine/project"
	"gosalt/engine/sim"

	"gosalt/engine/low"
	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion/secret"
	"gosalt/internal/value"
)

// expectations are what a test asserts. In each mapping, false asserts that there is no such thing.
type expectations struct {
	Pillar   *value.Dict `salt:"pillar"`
	States   checklist   `salt:"states"`
	Order    []string    `salt:"order"`
	Files    checklist   `salt:"files"`
	Packages checklist   `salt:"packages"`
	Services checklist   `salt:"services"`
	Restarts checklist   `salt:"restarts"`
	Users    checklist   `salt:"users"`
	Groups   checklist   `salt:"groups"`
	Error    string      `salt:"error"`
	Snapshot bool        `salt:"snapshot"`

	orderPos diag.Pos
}

func (e *expectations) DecodeArg(given value.Value) error {
	var fields *value.Dict
	if err := args.Decode(&fields, given); err != nil {
		return err
	}
	if err := args.Bind(e, value.Args{Keywords: fields}); err != nil {
		return err
	}
	e.orderPos = fields.Entry(value.Str("order")).Pos
	switch {
	case e.Error != "" && fields.Len() > 1:
		return errors.New("a test that expects an error can expect nothing else")
	case e.Pillar.Len() == 0 && !e.needsStates():
		return errors.New("the test expects nothing")
	}
	return nil
}

func (e *expectations) needsStates() bool {
	return len(slices.Concat(e.States, e.Files, e.Packages, e.Services, e.Restarts, e.Users, e.Groups))+len(e.Order) > 0 || e.Error != "" || e.Snapshot
}

// checklist is a mapping, or a list of names that each stand for `name: true`.
type checklist []value.Entry

func (c *checklist) DecodeArg(given value.Value) error {
	switch given := given.(type) {
	case *value.Dict:
		*c = given.Entries()
	case *value.List:
		for i, name := range given.Items {
			*c = append(*c, value.Entry{Key: name, Value: value.Bool(true), Pos: given.Pos(i)})
		}
	default:
		return args.Mismatch("a mapping or a list", given)
	}
	return nil
}

// judge holds a finished run against a test.
type judge struct {
	*Case
	// project has the test's parameters.
	project *project.Project
	run     *sim.Node
	update  bool
}

func (j *judge) all(ctx context.Context) error {
	var faults diag.List
	each := func(entries []value.Entry, test func(context.Context, string, value.Value) error) {
		for _, entry := range entries {
			faults.Add(diag.At(entry.Pos, test(ctx, value.Text(entry.Key), entry.Value)))
		}
	}
	each(j.Expect.Pillar.Entries(), j.pillarValue)
	each(j.Expect.States, j.state)
	faults.Add(diag.At(j.Expect.orderPos, j.order()))
	each(j.Expect.Files, j.managedFile)
	each(j.Expect.Packages, j.installed)
	each(j.Expect.Services, j.service)
	each(j.Expect.Users, j.user)
	each(j.Expect.Groups, j.group)
	if j.Before != nil {
		reactions, err := j.reactions(ctx)
		faults.Add(err)
		if err == nil {
			each(j.Expect.Restarts, reactions.check)
		}
	}
	if j.Expect.Snapshot {
		faults.Add(j.compareSnapshot())
	}
	return faults.Err()
}

// differ describes two values, unless they are equal. A number is not its text, and 1 is not true.
func (j *judge) differ(what, key string, got, want value.Value) error {
	got = value.OrNone(got)
	if value.Equal(got, want) && got.Type() == want.Type() {
		return nil
	}
	if secret.IsSecretKey(key) && j.run.Secrets() != nil {
		return fmt.Errorf("%s is not as expected; --show-secrets shows it", what)
	}
	return fmt.Errorf("%s is %s, but should be %s", what, value.Repr(got), value.Repr(want))
}

func (j *judge) pillarValue(_ context.Context, key string, want value.Value) error {
	return j.differ("the pillar's "+key, key, value.Lookup(j.run.Env.Pillar, key, ":"), want)
}

func (j *judge) noSuchState(id string) error {
	return diag.Errorf(diag.Pos{}, "there is no state '%s'", id).Suggest(id, func(yield func(string) bool) {
		for _, chunk := range j.run.Job.Chunks() {
			if !yield(chunk.ID) {
				return
			}
		}
	})
}

// state takes a function, or a mapping of arguments that may hold the function too. One of the ID's states must fit.
func (j *judge) state(_ context.Context, id string, want value.Value) error {
	chunks := slices.DeleteFunc(j.run.Job.Chunks(), func(chunk *low.Chunk) bool { return chunk.ID != id })
	switch {
	case want == value.Bool(false) && len(chunks) > 0:
		return fmt.Errorf("there should be no state '%s', but there is one at %s", id, chunks[0].Pos)
	case want == value.Bool(false), want == value.Bool(true) && len(chunks) > 0:
		return nil
	case len(chunks) == 0:
		return j.noSuchState(id)
	}
	fields, isMapping := want.(*value.Dict)
	if !isMapping {
		fields = value.NewDict().With("function", want)
	}
	var faults diag.List
	for _, chunk := range chunks {
		faults = diag.List{}
		have := chunk.Arguments.Copy().With("function", value.Str(chunk.FullFunction()))
		for _, field := range fields.Entries() {
			name := value.Text(field.Key)
			faults.Add(diag.At(field.Pos, j.differ(fmt.Sprintf("%s of '%s'", name, id), name, have.Get(field.Key), field.Value)))
		}
		if faults.Err() == nil {
			break
		}
	}
	return faults.Err()
}

func (j *judge) order() error {
	previous := -1
	for i, id := range j.Expect.Order {
		turn := slices.IndexFunc(j.run.Job.Chunks(), func(chunk *low.Chunk) bool { return chunk.ID == id })
		if turn < 0 {
			return j.noSuchState(id)
		}
		if turn < previous {
			return fmt.Errorf("'%s' runs before '%s', but should run after it", id, j.Expect.Order[i-1])
		}
		previous = turn
	}
	return nil
}

func (j *judge) installed(ctx context.Context, name string, want value.Value) error {
	packages, err := j.run.Node.Host().Packages(ctx)
	if err != nil {
		return err
	}
	version := packages.Installed[packages.Normalize(name)].Version()
	switch wanted, isBool := want.(value.Bool); {
	case isBool && bool(wanted) == (version != ""), !isBool && version == value.Text(want):
		return nil
	case version == "":
		return fmt.Errorf("the package %s is not installed", name)
	case isBool:
		return fmt.Errorf("the package %s is installed, but should not be", name)
	}
	return fmt.Errorf("the package %s has version %s, but should have %s", name, version, value.Text(want))
}

// service takes true for running, or words.
func (j *judge) service(ctx context.Context, name string, want value.Value) error {
	unit, err := j.run.Node.Host().Unit(ctx, host.UnitNamed(name))
	words := []string{"stopped"}
	if _, isBool := want.(value.Bool); !isBool {
		err = errors.Join(err, args.Decode(&words, want))
	} else if value.Truth(want) {
		words = []string{"running"}
	}
	facts := []string{"stopped", "disabled"}
	if unit.Active {
		facts[0] = "running"
	}
	if unit.Boot == host.Enabled {
		facts[1] = "enabled"
	}
	for _, word := range words {
		if !slices.Contains([]string{"running", "stopped", "enabled", "disabled"}, word) {
			return fmt.Errorf("a service is running, stopped, enabled or disabled, but not %q", word)
		}
		if err == nil && !slices.Contains(facts, word) {
			return fmt.Errorf("the service %s is %s, but should be %s", name, strings.Join(facts, " and "), word)
		}
	}
	return err
}
