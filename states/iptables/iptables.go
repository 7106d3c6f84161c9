// Package iptables holds the states that keep the rules, chains and policies of iptables and ip6tables.
package iptables

import (
	"context"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/iptables"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Append]("iptables.append", "Adds a rule at the end of a chain, unless the chain has it."),
		states.Define[Insert]("iptables.insert", "Adds a rule at a position, unless the chain has it."),
		states.Define[Delete]("iptables.delete", "Removes a rule."),
		states.Define[ChainPresent]("iptables.chain_present", "Creates a chain."),
		states.Define[ChainAbsent]("iptables.chain_absent", "Removes a chain, with its rules."),
		states.Define[SetPolicy]("iptables.set_policy", "Sets the policy of a built-in chain."),
		states.Define[Flush]("iptables.flush", "Removes the rules of a chain or a table."),
	}
}

// Scope holds the arguments that all the states share.
type Scope struct {
	Table  iptables.Table  `salt:"table" default:"filter" doc:"The table."`
	Family iptables.Family `salt:"family" default:"ipv4" doc:"ipv4 or ipv6."`
	Save   Save            `salt:"save" doc:"Keep the family's rules in the file that a boot restores: true for the system's usual one, or a path."`
}

func (s Scope) at(chain iptables.ChainName) iptables.Address {
	return iptables.Address{Family: s.Family, Table: s.Table, Chain: chain}
}

type Save struct {
	wanted bool
	path   host.Path
}

func (s *Save) DecodeArg(given value.Value) error {
	if args.Decode(&s.wanted, given) == nil {
		return nil
	}
	s.wanted = true
	return s.path.DecodeArg(given)
}

// plan reports an edit, which is about what, and saves it for the scopes that ask.
func plan(
	ctx context.Context, env *states.Env, edit *iptables.Edit, what string, scopes ...Scope,
) (states.Plan, error) {
	var files []iptables.Saved
	for _, scope := range scopes {
		saved := iptables.Saved{Family: scope.Family, Path: scope.Save.path}
		if !scope.Save.wanted || slices.Contains(files, saved) {
			continue
		}
		current, err := saved.IsCurrent(ctx, env.Env)
		if err != nil {
			return states.Plan{}, err
		}
		if !current || edit.Changes.Len() > 0 {
			files = append(files, saved)
		}
	}
	save := func(ctx context.Context, h host.Host) error {
		for _, saved := range files {
			if _, err := saved.Write(ctx, env.Env, h); err != nil {
				return err
			}
		}
		return nil
	}
	if edit.Changes.Len() == 0 {
		// As in Salt, bringing the file up to date is no change of this state's.
		unchanged := states.Unchanged("The iptables %s needs no change", what)
		unchanged.Record = func(h host.Host) error { return save(ctx, h) }
		unchanged.Undoable = true
		return unchanged, nil
	}
	act := func(ctx context.Context, h host.Host) error {
		if err := edit.Run(ctx, h); err != nil {
			return err
		}
		return save(ctx, h)
	}
	return step.Plan("The iptables "+what+" would change", "The iptables "+what+" has changed", edit.Changes, act), nil
}
