package statefn

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gosalt/engine/node"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

// nodeOf loads no pillar, so that a node can be held while that is broken.
func nodeOf(env *minion.Env, h host.Host) *node.Node {
	return node.Within(env.On(h), func(*config.Config) {})
}

type holds struct {
	States []string `salt:"states,required" doc:"highstate, or names and globs of SLS files and state functions, separated by commas."`
}

func (s *holds) Validate() error {
	if len(splitNames(s.States)) == 0 {
		return errors.New("states names nothing; highstate stands for a run of the top file")
	}
	return nil
}

// set answers in Salt's words.
func (s *holds) set(n *node.Node, disabled bool) (value.Value, error) {
	change := n.Lift
	word := "enabled"
	if disabled {
		change = n.Hold
		word = "disabled"
	}
	var messages []string
	for _, name := range splitNames(s.States) {
		before, err := n.Holds()
		if err != nil {
			return nil, err
		}
		if err := change(name); err != nil {
			return nil, err
		}
		if slices.Contains(before, name) == disabled {
			messages = append(messages, "Info: "+name+" state already "+word+".")
		} else {
			messages = append(messages, "Info: "+name+" state "+word+".")
		}
	}
	return value.NewDict().With("res", value.Bool(true)).With("msg", value.Str(strings.Join(messages, "\n"))), nil
}

type disable struct{ holds }

func (d *disable) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return d.set(nodeOf(env, h), true)
}

type enable struct{ holds }

func (e *enable) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return e.set(nodeOf(env, h), false)
}

type listDisabled struct{}

func (listDisabled) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	names, err := nodeOf(env, h).Holds()
	if err != nil {
		return nil, err
	}
	return value.Strings(names), nil
}
