package iptables

import (
	"cmp"
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/iptables"
	"gosalt/modules/kit/record"
	"gosalt/states"
)

type ChainPresent struct {
	Name iptables.ChainName `salt:"name,required" doc:"The chain."`
	Scope
}

func (c ChainPresent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	edit := iptables.NewEdit(env.Env)
	if err := edit.NewChain(ctx, c.at(c.Name)); err != nil {
		return states.Plan{}, err
	}
	return plan(ctx, env, edit, "chain "+c.at(c.Name).Name(), c.Scope)
}

func (c ChainPresent) Owns() []host.Thing {
	if c.at(c.Name).IsBuiltIn() {
		return nil
	}
	return []host.Thing{iptables.Chains(c.Family).Thing(c.at(c.Name).Name())}
}

func (ChainPresent) Records() record.Shape { return iptables.Chains("ipv4").Shape() }

func (ChainPresent) Seek(ctx context.Context, env *minion.Env, thing host.Thing) (bool, error) {
	chain, err := iptables.Chains(familyOf(thing)).Find(ctx, env, thing.Name)
	return chain != nil, err
}

func familyOf(thing host.Thing) iptables.Family { return iptables.Family(cmp.Or(thing.Place, "ipv4")) }

type ChainAbsent ChainPresent

func (c ChainAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	edit := iptables.NewEdit(env.Env)
	if err := edit.DeleteChain(ctx, c.at(c.Name)); err != nil {
		return states.Plan{}, err
	}
	return plan(ctx, env, edit, "chain "+c.at(c.Name).Name(), c.Scope)
}

type SetPolicy struct {
	Name string `salt:"name,required" doc:"Any name."`
	Scope
	Chain  iptables.ChainName `salt:"chain,required" doc:"A built-in chain."`
	Policy iptables.Policy    `salt:"policy,required" doc:"ACCEPT or DROP."`
}

func (s SetPolicy) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	edit := iptables.NewEdit(env.Env)
	if err := edit.SetPolicy(ctx, s.at(s.Chain), s.Policy); err != nil {
		return states.Plan{}, err
	}
	return plan(ctx, env, edit, "policy of "+s.at(s.Chain).Name(), s.Scope)
}

type Flush struct {
	Name string `salt:"name,required" doc:"Any name."`
	Scope
	Chain iptables.ChainName `salt:"chain" doc:"The chain; by default all of the table."`
}

func (f Flush) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	edit := iptables.NewEdit(env.Env)
	if err := edit.Flush(ctx, f.at(f.Chain)); err != nil {
		return states.Plan{}, err
	}
	return plan(ctx, env, edit, "table "+string(f.Table), f.Scope)
}
