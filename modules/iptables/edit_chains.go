package iptables

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/value"
	"gosalt/modules"
)

// chainsOf lists the chains in the table of at.
func (e *Edit) chainsOf(ctx context.Context, at Address) (addresses []Address, err error) {
	all, err := Chains(at.Family).All(ctx, e.env)
	if err != nil {
		return nil, err
	}
	for _, chain := range at.Table.builtIn() {
		all[at.with(chain).Name()] = Chain{}
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if other := addressOf(at.Family, name); other.Table == at.Table {
			addresses = append(addresses, other)
		}
	}
	return addresses, nil
}

// Flush empties a chain, or without one the table.
func (e *Edit) Flush(ctx context.Context, at Address) (err error) {
	addresses := []Address{at}
	if at.Chain == "" {
		if addresses, err = e.chainsOf(ctx, at); err != nil {
			return err
		}
	}
	for _, one := range addresses {
		chain, err := e.need(ctx, one)
		if err != nil {
			return err
		}
		if len(chain.Rules) > 0 {
			e.plan(one, &Chain{Policy: chain.Policy}, "-F")
		}
		for _, text := range chain.Rules {
			e.note("removed", one, text)
		}
	}
	return nil
}

func (e *Edit) NewChain(ctx context.Context, at Address) error {
	chain, err := e.Find(ctx, at)
	if chain != nil || err != nil {
		return err
	}
	e.plan(at, &Chain{}, "-N")
	e.note("added", at, "")
	return nil
}

// DeleteChain refuses a chain that is in use, before it flushes it.
func (e *Edit) DeleteChain(ctx context.Context, at Address) error {
	if at.IsBuiltIn() {
		return fmt.Errorf("the chain %s is built in, and can only be flushed", at.Name())
	}
	chain, err := e.Find(ctx, at)
	if chain == nil {
		return err
	}
	others, err := e.chainsOf(ctx, at)
	if err != nil {
		return err
	}
	for _, other := range others {
		user, err := e.need(ctx, other)
		if err != nil {
			return err
		}
		for _, text := range user.Rules {
			if get(meaningOf(e.env, at.Family, text).options, "jump", "goto") == string(at.Chain) {
				return fmt.Errorf("the chain %s is in use; first delete the rule %s %s", at.Chain, other.Name(), text)
			}
		}
	}
	if err := e.Flush(ctx, at); err != nil {
		return err
	}
	e.plan(at, nil, "-X")
	e.note("removed", at, "")
	return nil
}

type Policy string

func (p *Policy) DecodeArg(given value.Value) error {
	*p = Policy(strings.ToUpper(value.Text(given)))
	if *p != "ACCEPT" && *p != "DROP" {
		return fmt.Errorf("%s is neither ACCEPT nor DROP", value.Repr(given))
	}
	return nil
}

func (e *Edit) SetPolicy(ctx context.Context, at Address, policy Policy) error {
	if !at.IsBuiltIn() {
		return fmt.Errorf("%s is no built-in chain, and only those have a policy", at.Name())
	}
	chain, err := e.need(ctx, at)
	if err != nil || chain.Policy == string(policy) {
		return err
	}
	e.plan(at, &Chain{string(policy), chain.Rules}, "-P", string(policy))
	e.Changes.With("policy", modules.OldAndNew(value.Str(chain.Policy), value.Str(policy)))
	return nil
}
