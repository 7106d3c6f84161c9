package iptables

import (
	"context"
	"errors"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// silence is what Salt's functions return on success: the program's standard error.
const silence = value.Str("")

// perform runs an edit that was planned without an error, and returns done, or idle if there was nothing to do.
func (e *Edit) perform(ctx context.Context, h host.Host, planned error, done, idle value.Value) (value.Value, error) {
	if planned != nil {
		return nil, planned
	}
	if len(e.steps) == 0 {
		return idle, nil
	}
	if err := e.Run(ctx, h); err != nil {
		return nil, err
	}
	return done, nil
}

type Append Check

func (a *Append) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	edit := NewEdit(env)
	return edit.perform(ctx, h, edit.Add(ctx, a.in(a.In), a.Rule, Last), value.Bool(true), value.Bool(false))
}

type Insert struct {
	Of
	Position int  `salt:"position,required" doc:"Its number, from 1. -1 is before the last rule."`
	Rule     Rule `salt:"rule,required" doc:"The arguments of iptables that follow the chain."`
	In
}

func (i *Insert) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	edit := NewEdit(env)
	return edit.perform(ctx, h, edit.Add(ctx, i.in(i.In), i.Rule, i.Position), silence, value.Bool(false))
}

type Delete struct {
	Of
	Position int  `salt:"position" doc:"The rule's number, from 1."`
	Rule     Rule `salt:"rule" doc:"In place of position, the arguments of iptables that follow the chain."`
	In
}

func (d *Delete) Validate() error {
	if d.Position > 0 == (len(d.Rule) > 0) {
		return errors.New("it needs either a position from 1 or a rule")
	}
	return nil
}

func (d *Delete) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	edit := NewEdit(env)
	if d.Position > 0 {
		return edit.perform(ctx, h, edit.DeleteAt(ctx, d.in(d.In), d.Position), silence, silence)
	}
	return edit.perform(ctx, h, edit.Delete(ctx, d.in(d.In), d.Rule), silence, silence)
}

type Flush struct {
	Table Table     `salt:"table" default:"filter" doc:"The table."`
	Chain ChainName `salt:"chain" doc:"The chain; by default all of the table."`
	In
}

func (f *Flush) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	edit := NewEdit(env)
	return edit.perform(ctx, h, edit.Flush(ctx, Address{f.Family, f.Table, f.Chain}), silence, silence)
}

type NewChain GetPolicy

func (n *NewChain) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	edit := NewEdit(env)
	return edit.perform(ctx, h, edit.NewChain(ctx, n.in(n.In)), value.Bool(true), value.Bool(true))
}

type DeleteChain GetPolicy

func (d *DeleteChain) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	edit := NewEdit(env)
	err := edit.DeleteChain(ctx, d.in(d.In))
	if len(edit.steps) > 1 {
		return nil, fmt.Errorf("the chain %s still has rules; flush it first", d.Chain)
	}
	return edit.perform(ctx, h, err, value.Bool(true), value.Bool(true))
}

type SetPolicy struct {
	Of
	Policy Policy `salt:"policy,required" doc:"ACCEPT or DROP."`
	In
}

func (s *SetPolicy) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	edit := NewEdit(env)
	return edit.perform(ctx, h, edit.SetPolicy(ctx, s.in(s.In), s.Policy), silence, silence)
}

type Save struct {
	File host.Path `salt:"filename" doc:"The file; by default the system's usual one."`
	In
}

func (s *Save) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	path, err := Saved{s.Family, s.File}.Write(ctx, env, h)
	if err != nil {
		return nil, err
	}
	return value.Str(fmt.Sprintf("Wrote 1 lines to %q", path)), nil
}
