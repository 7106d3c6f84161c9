package iptables

import (
	"context"
	"errors"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/iptables"
)

// scopeOf returns the arguments that reach a rule or a chain, and the rest of its name. The saved rules follow
// if they are those in force.
func scopeOf(ctx context.Context, env *minion.Env, thing host.Thing) (arguments *value.Dict, rest string) {
	table, rest, _ := strings.Cut(thing.Name, " ")
	saved, _ := iptables.Saved{Family: familyOf(thing)}.IsCurrent(ctx, env) // a system may have no such file
	return value.NewDict().With("table", value.Str(table)).With("family", value.Str(familyOf(thing))).With("save", value.Bool(saved)), rest
}

func (Delete) Prunes(ctx context.Context, env *minion.Env, thing host.Thing, _ []host.Thing) (*value.Dict, error) {
	if thing.Kind != iptables.Rules("ipv4").Name {
		return nil, nil
	}
	arguments, rest := scopeOf(ctx, env, thing)
	chain, rule, _ := strings.Cut(rest, " ")
	return arguments.With("chain", value.Str(chain)).With("rule", value.Str(rule)), nil
}

// Prunes spares a chain that holds a rule which is not left behind too.
func (ChainAbsent) Prunes(ctx context.Context, env *minion.Env, thing host.Thing, doomed []host.Thing) (*value.Dict, error) {
	chains := iptables.Chains(familyOf(thing))
	if thing.Kind != chains.Name {
		return nil, nil
	}
	chain, err := chains.Need(ctx, env, thing.Name)
	if err != nil {
		return nil, err
	}
	kept := len(chain.Rules)
	for _, other := range doomed {
		if other == iptables.Rules(familyOf(thing)).Thing(other.Name) && strings.HasPrefix(other.Name, thing.Name+" ") {
			kept--
		}
	}
	if kept > 0 {
		return nil, errors.New("it holds other rules")
	}
	arguments, name := scopeOf(ctx, env, thing)
	// The rules that jump to it go first.
	return arguments.With("name", value.Str(name)).With("order", value.Str("last")), nil
}
