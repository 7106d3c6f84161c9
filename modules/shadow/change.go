package shadow

import (
	"context"
	"errors"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/group"
)

func (s subject) change(ctx context.Context, h host.Host, change host.ShadowChange) (value.Value, error) {
	return group.Done(h.ChangeShadow(ctx, s.Name, change))
}

type setPassword struct {
	subject
	Hash       string `salt:"password,required" doc:"The hash, as shadow.gen_password makes one."`
	UseUsermod bool   `salt:"use_usermod" doc:"Has no effect: the hash never goes on a command line."`
}

func (s setPassword) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return s.change(ctx, h, host.ShadowChange{Password: &s.Hash})
}

type deletePassword struct{ subject }

func (d deletePassword) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return d.change(ctx, h, host.ShadowChange{Password: new("")})
}

type lock struct{ subject }

func (l lock) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return l.change(ctx, h, host.ShadowChange{Locked: new(true)})
}

type unlock struct{ subject }

func (u unlock) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	if entry, _ := h.Shadow(u.Name); entry.Password == Unset {
		return nil, errors.New("there is no password to unlock; set one first")
	}
	return u.change(ctx, h, host.ShadowChange{Locked: new(false)})
}

type setDate struct {
	subject
	Day Day `salt:"date,required" doc:"Days since 1970, or YYYY-MM-DD; -1 for none."`
}

func (s setDate) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return s.change(ctx, h, host.ShadowChange{LastChange: (*int)(&s.Day)})
}

type setExpire struct {
	subject
	Day Day `salt:"expire,required" doc:"Days since 1970, or YYYY-MM-DD; -1 for none."`
}

func (s setExpire) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return s.change(ctx, h, host.ShadowChange{Expire: (*int)(&s.Day)})
}

type setMin struct {
	subject
	Days int `salt:"mindays,required" doc:"The number of days; -1 for none."`
}

func (s setMin) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return s.change(ctx, h, host.ShadowChange{Min: &s.Days})
}

type setMax struct {
	subject
	Days int `salt:"maxdays,required" doc:"The number of days; -1 for none."`
}

func (s setMax) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return s.change(ctx, h, host.ShadowChange{Max: &s.Days})
}

type setWarn struct {
	subject
	Days int `salt:"warndays,required" doc:"The number of days; -1 for none."`
}

func (s setWarn) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return s.change(ctx, h, host.ShadowChange{Warn: &s.Days})
}

type setInactive struct {
	subject
	Days int `salt:"inactdays,required" doc:"The number of days; -1 for none."`
}

func (s setInactive) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return s.change(ctx, h, host.ShadowChange{Inactive: &s.Days})
}
