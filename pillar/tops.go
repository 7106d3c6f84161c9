package pillar

import (
	"context"
	"fmt"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
)

// extNodes is the entry of master_tops whose command names a node's states. It is a Source, since it too must run
// on the controller.
type extNodes struct{ command }

// AddTops takes the setting master_tops.
func (s *Sources) AddTops(tops *value.Dict) error {
	entry := tops.Entry(value.Str("ext_nodes"))
	if !value.Truth(entry.Value) {
		return nil
	}
	words, err := shellwords.Split(value.Text(entry.Value))
	source := &extNodes{command{Line: shellwords.Join(words) + " %s"}}
	s.externals = append(slices.Clip(s.externals), external{Entry: entry, builtin: source})
	return diag.At(entry.Pos, err)
}

func (e *extNodes) Read(ctx context.Context, env *minion.Env) (Pillar, error) {
	read, err := e.command.Read(ctx, env)
	var answer struct {
		Environment string      `salt:"environment" default:"base"`
		Classes     value.Value `salt:"classes"`
	}
	if err == nil {
		err = args.Pick(&answer, read.Data)
	}
	if err != nil || !value.Truth(answer.Classes) {
		return Pillar{Warnings: read.Warnings}, err
	}
	if answer.Environment != env.Saltenv {
		return Pillar{}, fmt.Errorf("states of another environment, %s, are %w here; give the node that saltenv", answer.Environment, args.ErrUnsupported)
	}
	if byName, isMapping := answer.Classes.(*value.Dict); isMapping {
		return Pillar{Applications: slices.Collect(byName.Names())}, nil
	}
	var names []string
	err = args.Decode(&names, answer.Classes)
	return Pillar{Applications: names}, err
}
