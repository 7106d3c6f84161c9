package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
)

// lenientRenderer serves a simulation after an opaque effect. Functions such as user.info answer with
// nothing for an account that a pending package may add, and the template then fails on that nothing.
// Such a fault is made to match fs.ErrNotExist, as the account's own absence does.
type lenientRenderer struct {
	minion.Renderer
	machine host.Host
}

func (l lenientRenderer) Text(ctx context.Context, env *minion.Env, template minion.Template) (*diag.Source, error) {
	accounts := &accountWatch{Host: l.machine}
	text, err := l.Renderer.Text(ctx, env.On(accounts), template)
	if err == nil || accounts.missing == nil {
		return text, err
	}
	return text, diag.Each(err, func(fault *diag.Error) { fault.Cause = fmt.Errorf("%w (%w)", fault.Cause, accounts.missing) })
}

// accountWatch notes the last user or group that was looked up by name in vain.
type accountWatch struct {
	host.Host
	missing error
}

func (w *accountWatch) User(name string) (host.User, error) {
	user, err := w.Host.User(name)
	return user, w.note(err)
}

func (w *accountWatch) Group(name string) (host.Group, error) {
	group, err := w.Host.Group(name)
	return group, w.note(err)
}

func (w *accountWatch) note(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		w.missing = err
	}
	return err
}
