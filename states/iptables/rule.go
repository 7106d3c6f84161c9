package iptables

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/iptables"
	"gosalt/modules/kit/record"
	"gosalt/states"
)

// Spec is one rule, or several.
type Spec struct {
	Name string `salt:"name" doc:"Any name."`
	Scope
	Chain    iptables.ChainName `salt:"chain" doc:"The chain."`
	Position string             `salt:"position" doc:"For insert, the rule's number, by default 1; -1 is before the last rule. For delete without a rule, the number of the one to remove."`
	Several  []*value.Dict      `salt:"rules" doc:"Several rules, each a mapping of these arguments. What one leaves out of table, family, save and chain is the state's."`
	Options  *value.Dict        `salt:"kwargs,extra" doc:"The options of iptables without their dashes, such as jump, protocol, dport, source, match and comment. A value after ! or not is negated."`

	rule iptables.Rule
	// all holds the spec itself, or those of Several.
	all []Spec
}

func (s *Spec) Validate() (err error) {
	if s.Several != nil {
		return s.readSeveral()
	}
	if s.Chain == "" {
		return errors.New("the argument chain is required")
	}
	if s.rule, err = iptables.Build(s.Options); err != nil {
		return err
	}
	s.all = []Spec{*s}
	return nil
}

func (s *Spec) readSeveral() error {
	if s.Options.Len() > 0 {
		return errors.New("beside rules, the options of a rule would be ignored; put them into each item")
	}
	for i, item := range s.Several {
		keywords := value.NewDict().With("table", value.Str(s.Table)).With("family", value.Str(s.Family))
		value.Update(keywords, item, false)
		one := Spec{Chain: s.Chain, Scope: s.Scope}
		if err := args.Bind(&one, value.Args{Keywords: keywords}); err != nil {
			return fmt.Errorf("rules, item %d: %w", i+1, err)
		}
		s.all = append(s.all, one.all...)
	}
	return nil
}

func (s Spec) each(check func(Spec) error) error {
	for _, one := range s.all {
		if err := check(one); err != nil {
			return err
		}
	}
	return nil
}

func (s Spec) plan(ctx context.Context, env *states.Env, change func(*iptables.Edit, Spec) error) (states.Plan, error) {
	edit := iptables.NewEdit(env.Env)
	var scopes []Scope
	for _, one := range s.all {
		if err := change(edit, one); err != nil {
			return states.Plan{}, err
		}
		scopes = append(scopes, one.Scope)
	}
	return plan(ctx, env, edit, "rule for "+s.Name, scopes...)
}

// number returns the position, which is 1 if it was left out.
func (s Spec) number() (int, error) {
	if s.Position == "last" {
		return iptables.Last, nil
	}
	number, err := strconv.Atoi(cmp.Or(s.Position, "1"))
	if err != nil || number == 0 {
		return 0, fmt.Errorf("position: %q is not the number of a rule; the first is 1", s.Position)
	}
	return number, nil
}

func needRule(s Spec) error {
	if len(s.rule) == 0 {
		return errors.New("it needs the options of a rule, such as jump")
	}
	return nil
}

type Append struct{ Spec }

func (a *Append) Validate() error {
	if err := a.Spec.Validate(); err != nil {
		return err
	}
	return a.each(needRule)
}

func (a Append) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return a.plan(ctx, env, func(edit *iptables.Edit, s Spec) error {
		return edit.Add(ctx, s.at(s.Chain), s.rule, iptables.Last)
	})
}

func (a Append) Owns() (things []host.Thing) {
	for _, s := range a.all {
		for _, rule := range s.rule.Expand() {
			things = append(things, iptables.Rules(s.Family).Thing(s.at(s.Chain).Name()+" "+rule.String()))
		}
	}
	return things
}

func (Append) Records() record.Shape { return iptables.Rules("ipv4").Shape() }

func (Append) Seek(ctx context.Context, env *minion.Env, thing host.Thing) (bool, error) {
	table, rest, _ := strings.Cut(thing.Name, " ")
	chain, text, _ := strings.Cut(rest, " ")
	rule, err := iptables.ParseRule(text)
	if err != nil {
		return false, err
	}
	at := iptables.Address{Family: familyOf(thing), Table: iptables.Table(table), Chain: iptables.ChainName(chain)}
	return iptables.NewEdit(env).Has(ctx, at, rule)
}

type Insert struct{ Append }

func (i *Insert) Validate() error {
	if err := i.Append.Validate(); err != nil {
		return err
	}
	return i.each(func(s Spec) error {
		_, err := s.number()
		return err
	})
}

func (i Insert) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return i.plan(ctx, env, func(edit *iptables.Edit, s Spec) error {
		number, _ := s.number() // Validate has checked it
		return edit.Add(ctx, s.at(s.Chain), s.rule, number)
	})
}

type Delete struct {
	Spec
	Text string `salt:"rule" doc:"The rule as iptables -S prints it after the chain, in place of its options."`
}

func (d *Delete) Validate() (err error) {
	if err := d.Spec.Validate(); err != nil {
		return err
	}
	if d.Text != "" && (len(d.rule) > 0 || d.Several != nil) {
		return errors.New("give either rule, or options or rules")
	}
	if d.Text != "" {
		if d.all[0].rule, err = iptables.ParseRule(d.Text); err != nil {
			return fmt.Errorf("rule: %w", err)
		}
	}
	return d.each(func(s Spec) error {
		if number, _ := s.number(); len(s.rule) == 0 && (s.Position == "" || number < 1) {
			return errors.New("it needs the options of a rule, or a position from 1")
		}
		return nil
	})
}

func (d Delete) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return d.plan(ctx, env, func(edit *iptables.Edit, s Spec) error {
		if len(s.rule) > 0 {
			return edit.Delete(ctx, s.at(s.Chain), s.rule)
		}
		number, _ := s.number() // Validate has checked it
		return edit.DeleteAt(ctx, s.at(s.Chain), number)
	})
}
