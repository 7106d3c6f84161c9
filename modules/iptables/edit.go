package iptables

import (
	"context"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
)

// Rules are kept in their chains' records. This kind gives each a name of its own, "TABLE CHAIN RULE", for the
// list of what is left behind and for simulate:resources.
func Rules(family Family) record.Kind[struct{}] {
	return record.Kind[struct{}]{Name: "iptables rule", Place: family.place()}
}

// Edit collects changes, each planned on the outcome of those before it. Nothing happens until Run.
type Edit struct {
	// Changes names every rule, chain and policy that the edit changes.
	Changes *value.Dict

	env    *minion.Env
	chains map[Address]*Chain
	steps  []step
}

// step is a command, and the chain as it leaves it.
type step struct {
	at    Address
	words []string
	chain *Chain
}

func NewEdit(env *minion.Env) *Edit {
	return &Edit{Changes: value.NewDict(), env: env, chains: map[Address]*Chain{}}
}

// Find returns a chain as the edit leaves it, or nil. Do not change it.
func (e *Edit) Find(ctx context.Context, at Address) (*Chain, error) {
	if edited, known := e.chains[at]; known {
		return edited, nil
	}
	chain, err := Chains(at.Family).Find(ctx, e.env, at.Name())
	if err != nil {
		return nil, err
	}
	if chain == nil && at.IsBuiltIn() {
		chain = &Chain{Policy: "ACCEPT"}
	}
	_, foreseen := e.env.View().Recall(Chains(at.Family).Thing(at.Name()))
	if !foreseen {
		if err := at.Family.checkListed(ctx, e.env, at.Table); err != nil {
			return nil, err
		}
	}
	if chain != nil && !foreseen {
		simulated := e.env.View().Recalled(Rules(at.Family).Name, at.Family.place())
		for _, name := range slices.Sorted(slices.Values(simulated)) {
			if rule, ok := strings.CutPrefix(name, at.Name()+" "); ok {
				chain.Rules = append(slices.Clip(chain.Rules), rule)
			}
		}
	}
	e.chains[at] = chain
	return chain, nil
}

func (e *Edit) need(ctx context.Context, at Address) (*Chain, error) {
	chain, err := e.Find(ctx, at)
	if chain != nil || err != nil {
		return chain, err
	}
	return Chains(at.Family).Need(ctx, e.env, at.Name())
}

func (e *Edit) plan(at Address, chain *Chain, words ...string) {
	e.chains[at] = chain
	e.steps = append(e.steps, step{at, words, chain})
}

func (e *Edit) note(what string, at Address, text string) {
	lines, ok := e.Changes.Field(what).(*value.List)
	if !ok {
		lines = value.NewList()
		e.Changes.With(what, lines)
	}
	lines.Append(value.Str(strings.TrimSpace(string(at.Family) + " " + at.Name() + " " + text)))
}

func (e *Edit) Run(ctx context.Context, h host.Host) error {
	for _, s := range e.steps {
		s.at.keep(ctx, h)
		run := func(ctx context.Context, h host.Host) error {
			_, err := tool.Run(ctx, h, s.at.command(s.words...))
			return err
		}
		if err := Chains(s.at.Family).Become(ctx, h, map[string]*Chain{s.at.Name(): s.chain}, run); err != nil {
			return err
		}
	}
	return nil
}

// command puts the chain after the first word, which is the verb.
func (a Address) command(words ...string) host.Command {
	start := []string{a.Family.program(), "--wait", "-t", string(a.Table), words[0], string(a.Chain)}
	return tool.Command(append(start, words[1:]...)...)
}
