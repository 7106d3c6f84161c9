package iptables

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host/tool"
	"gosalt/modules/ipset"
)

// copies returns where a chain's listing shows a rule, and whether one in another spelling could be it.
func (e *Edit) copies(at Address, chain *Chain, rule Rule) (indexes []int, doubtful bool) {
	wanted := meaningOf(e.env, at.Family, rule.String())
	indexes = indexOf(e.env, at, chain.Rules)[wanted.key]
	mayBe := func(text string) bool { return wanted.mayBe(meaningOf(e.env, at.Family, text)) }
	return indexes, indexes == nil && slices.ContainsFunc(chain.Rules, mayBe)
}

// ask has iptables look for a rule, which also checks how it is written.
func (e *Edit) ask(ctx context.Context, at Address, rule Rule) (bool, error) {
	const absent, malformed = 1, 2
	view := e.env.View()
	if view.RunMode().IsOffline() {
		return false, nil
	}
	_, err := tool.Ask(ctx, view, at.command(append([]string{"-C"}, rule...)...))
	isUnknown := errors.Is(err, fs.ErrNotExist) || tool.Exited(err, malformed)
	switch {
	case err == nil:
		return true, nil
	case tool.Exited(err, absent):
		return false, nil
	case view.RunMode().IsPreview() && isUnknown && e.awaits(at, rule):
		return false, nil
	}
	return false, fmt.Errorf("the rule %s: %w", rule, err)
}

// awaits reports whether a rule may name what only the preview has made, and iptables does not know.
func (e *Edit) awaits(at Address, rule Rule) bool {
	view := e.env.View()
	options := rule.options()
	_, newChain := view.Recall(Chains(at.Family).Thing(at.with(get(options, "jump", "goto")).Name()))
	usesNewSet := slices.ContainsFunc(rule, func(word string) bool {
		_, known := view.Recall(ipset.Sets().Thing(word))
		return known
	})
	return newChain || usesNewSet || get(options, "uid-owner", "gid-owner") != "" || len(view.Unforeseen()) > 0
}

// Has reports whether all that a rule stands for is in a chain.
func (e *Edit) Has(ctx context.Context, at Address, rule Rule) (bool, error) {
	chain, err := e.Find(ctx, at)
	if chain == nil {
		return false, err
	}
	for _, one := range rule.Expand() {
		indexes, doubtful := e.copies(at, chain, one)
		found := indexes != nil
		if doubtful {
			if found, err = e.ask(ctx, at, one); err != nil {
				return false, err
			}
		}
		if !found {
			return false, nil
		}
	}
	return true, nil
}

// Last is the position after all rules.
const Last = 0

// Add puts a rule at a position, unless it is anywhere in the chain.
// Positions count from 1; -1 is before the last rule.
func (e *Edit) Add(ctx context.Context, at Address, rule Rule, position int) error {
	// Targets are spelt in capitals, so anything else is a chain.
	if target := get(rule.options(), "jump", "goto"); target != strings.ToUpper(target) {
		if _, err := e.need(ctx, at.with(target)); err != nil {
			return err
		}
	}
	for _, one := range rule.Expand() {
		if err := e.addOne(ctx, at, one, position); err != nil {
			return err
		}
	}
	return nil
}

func (e *Edit) addOne(ctx context.Context, at Address, rule Rule, position int) error {
	chain, err := e.need(ctx, at)
	if err != nil {
		return err
	}
	indexes, doubtful := e.copies(at, chain, rule)
	if indexes != nil {
		return nil
	}
	// In a preview, iptables also finds what an earlier state would remove.
	_, foreseen := e.env.View().Recall(Chains(at.Family).Thing(at.Name()))
	found, err := e.ask(ctx, at, rule)
	if err != nil || found && (doubtful || !foreseen) {
		return err
	}
	words := []string{"-A"}
	index := len(chain.Rules)
	switch {
	case position > index+1:
		return fmt.Errorf("the chain %s has %d rules, so there is no position %d", at.Name(), index, position)
	case position > 0:
		index = position - 1
		words = []string{"-I", strconv.Itoa(position)}
	case position != Last:
		index = max(0, index+position)
		words = []string{"-I", strconv.Itoa(index + 1)}
	}
	rules := slices.Insert(slices.Clone(chain.Rules), index, rule.String())
	e.plan(at, &Chain{chain.Policy, rules}, append(words, rule...)...)
	e.note("added", at, rule.String())
	return nil
}

// Delete removes every copy of a rule.
func (e *Edit) Delete(ctx context.Context, at Address, rule Rule) error {
	for _, one := range rule.Expand() {
		chain, err := e.Find(ctx, at)
		if chain == nil {
			return err
		}
		indexes, doubtful := e.copies(at, chain, one)
		for _, index := range slices.Backward(indexes) {
			if err := e.DeleteAt(ctx, at, index+1); err != nil {
				return err
			}
		}
		if !doubtful {
			continue
		}
		found, err := e.ask(ctx, at, one)
		if err != nil {
			return err
		}
		if found {
			e.plan(at, chain, append([]string{"-D"}, one...)...)
			e.note("removed", at, one.String())
		}
	}
	return nil
}

// DeleteAt names the rule to iptables by its words, since another program may shift the numbers meanwhile.
func (e *Edit) DeleteAt(ctx context.Context, at Address, position int) error {
	chain, err := e.Find(ctx, at)
	if chain == nil || position > len(chain.Rules) {
		return err
	}
	text := chain.Rules[position-1]
	rule, err := ParseRule(text)
	if err != nil || slices.Index(chain.Rules, text) != position-1 {
		rule = Rule{strconv.Itoa(position)}
	}
	rules := slices.Delete(slices.Clone(chain.Rules), position-1, position)
	e.plan(at, &Chain{chain.Policy, rules}, append([]string{"-D"}, rule...)...)
	e.note("removed", at, text)
	return nil
}
