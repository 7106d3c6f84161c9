// Package nftables holds the states that keep the tables, chains and rules of nft.
package nftables

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
	"gosalt/modules/nftables"
	"gosalt/states"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[TablePresent]("nftables.table_present", "Creates a table."),
		states.Define[TableAbsent]("nftables.table_absent", "Removes a table, with its chains and rules."),
		states.Define[ChainPresent]("nftables.chain_present", "Creates a chain."),
		states.Define[ChainAbsent]("nftables.chain_absent", "Removes a chain, with its rules."),
		states.Define[Append]("nftables.append", "Adds a rule at the end of a chain, unless the chain has it."),
		states.Define[Insert]("nftables.insert", "Adds a rule before another, unless the chain has it."),
		states.Define[Delete]("nftables.delete", "Removes a rule."),
		states.Define[Flush]("nftables.flush", "Removes the rules of a chain or a table."),
		states.Define[SetPolicy]("nftables.set_policy", "Sets the policy of a base chain."),
	}
}

// Scope holds the arguments that all the states share.
type Scope struct {
	nftables.In
	Save bool      `salt:"save" doc:"After a change, write all rules to a file."`
	File host.Path `salt:"save_filename" doc:"That file, by default /etc/nftables; in a directory, salt-all-in-one.nft."`
}

func (s Scope) at(table, chain nftables.Name) nftables.Address {
	return nftables.Address{Family: s.Family, Table: table, Chain: chain}
}

func (s Scope) plan(
	ctx context.Context, env *states.Env, at nftables.Address, change func(*nftables.Edit) error,
) (states.Plan, error) {
	edit, err := nftables.NewEdit(ctx, env.Env, at)
	if err != nil {
		return states.Plan{}, err
	}
	if err := change(edit); err != nil {
		return states.Plan{}, err
	}
	unchanged := states.Unchanged("nftables %s needs no change", at)
	if edit.Commands == nil {
		return unchanged, nil
	}
	changes := value.NewDict().With("commands", value.Strings(edit.Commands))
	if edit.Removed != nil {
		changes.With("removed", value.Strings(edit.Removed))
	}
	apply := func(ctx context.Context, h host.Host) (states.Report, error) {
		changed, err := edit.Run(ctx, h)
		if err != nil {
			return states.Report{}, err
		}
		if !changed {
			return unchanged.Preview, nil
		}
		if s.Save {
			_, err = (&nftables.Save{File: s.File}).Call(ctx, env.Env, h)
		}
		return states.Report{Comment: "nftables " + at.String() + " has changed", Changes: changes}, err
	}
	preview := states.Report{Comment: "nftables " + at.String() + " would change", Changes: changes}
	return states.Plan{Preview: preview, Apply: apply}, nil
}

type TablePresent struct {
	Name nftables.Name `salt:"name,required" doc:"The table."`
	Scope
}

func (t TablePresent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return t.plan(ctx, env, t.at(t.Name, ""), (*nftables.Edit).NewTable)
}

func (t TablePresent) Owns() []host.Thing {
	return []host.Thing{nftables.Tables().Thing(t.at(t.Name, "").TableName())}
}

func (TablePresent) Records() record.Shape { return nftables.Tables().Shape() }

func (TablePresent) Seek(ctx context.Context, env *minion.Env, thing host.Thing) (bool, error) {
	table, err := nftables.Tables().Find(ctx, env, thing.Name)
	return table != nil, err
}

type TableAbsent TablePresent

func (t TableAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return t.plan(ctx, env, t.at(t.Name, ""), (*nftables.Edit).DeleteTable)
}

type ChainAbsent struct {
	Name  nftables.Name `salt:"name,required" doc:"The chain."`
	Table nftables.Name `salt:"table" default:"filter" doc:"The table."`
	Scope
}

func (c ChainAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return c.plan(ctx, env, c.at(c.Table, c.Name), (*nftables.Edit).DeleteChain)
}

type ChainPresent struct {
	ChainAbsent
	nftables.Base
}

func (c ChainPresent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return c.plan(ctx, env, c.at(c.Table, c.Name), func(edit *nftables.Edit) error { return edit.NewChain(ctx, c.Base) })
}

type Flush struct {
	Name          string        `salt:"name,required" doc:"Any name."`
	Table         nftables.Name `salt:"table" default:"filter" doc:"The table."`
	Chain         nftables.Name `salt:"chain" doc:"The chain; by default all of the table."`
	IgnoreAbsence bool          `salt:"ignore_absence" doc:"Succeed if the table or the chain does not exist."`
	Scope
}

func (f Flush) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return f.plan(ctx, env, f.at(f.Table, f.Chain), func(edit *nftables.Edit) error {
		if f.IgnoreAbsence && edit.Need() != nil {
			return nil
		}
		return edit.Flush()
	})
}

type SetPolicy struct {
	Name string `salt:"name,required" doc:"Any name."`
	nftables.Of
	Policy nftables.Policy `salt:"policy,required" doc:"accept or drop."`
	Scope
}

func (s SetPolicy) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return s.plan(ctx, env, s.At(s.In), func(edit *nftables.Edit) error { return edit.SetPolicy(s.Policy) })
}
