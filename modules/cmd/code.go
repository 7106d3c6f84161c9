package cmd

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// execFile puts content where only the command's user can read it, runs the command that argv makes of
// its path, and removes it. It goes into Cwd if there is one, the way round a /tmp mounted noexec.
func (o Options) execFile(ctx context.Context, h host.Host, content host.Content, extension string, argv func(host.Path) ([]string, error)) (Outcome, error) {
	if err := o.Check(h); err != nil {
		return Outcome{}, err
	}
	attrs := host.Attrs{Mode: new(host.Mode(0o500))}
	if o.Runas != "" {
		user, err := h.User(o.Runas)
		if err != nil {
			return Outcome{}, err
		}
		attrs.UID = &user.UID
	}
	dir := cmp.Or(o.Cwd, host.Path("/").Join(cmp.Or(lookup(h.Environ(), "TMPDIR"), "/tmp")))
	path := dir.Join(".gosalt-script-" + rand.Text() + extension)
	words, err := argv(path)
	if err != nil {
		return Outcome{}, err
	}
	if err := h.PutFile(path, content, attrs); err != nil {
		return Outcome{}, fmt.Errorf("cannot store the script: %w", err)
	}
	if o.Background {
		// The file has to outlast gosalt, so the job removes it.
		words = append([]string{"/bin/sh", "-c", `"$@"; rm -f -- "$0"`, string(path)}, words...)
	}
	o.stored = true
	outcome, err := o.Exec(ctx, h, words)
	if outcome.Running {
		return outcome, nil
	}
	if removal := h.Remove(path); removal != nil {
		err = errors.Join(err, removal)
	}
	return outcome, err
}

type execCodeAll struct {
	Lang string `salt:"lang,required" doc:"The interpreter, such as python3."`
	Code string `salt:"code,required" doc:"The program's text."`
	Options
	Args []string `salt:"args" doc:"The program's arguments."`
}

func (e execCodeAll) start(ctx context.Context, env *minion.Env, h host.Host) (Outcome, error) {
	e.Runas = cmp.Or(e.Runas, env.Runas)
	outcome, err := e.execFile(ctx, h, host.Bytes(e.Code), "", func(path host.Path) ([]string, error) {
		return append([]string{e.Lang, string(path)}, e.Args...), nil
	})
	e.remember(env, outcome)
	return outcome, err
}

func (e execCodeAll) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	outcome, err := e.start(ctx, env, h)
	return outcome.Dict(), err
}

type execCode struct{ execCodeAll }

func (e execCode) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	outcome, err := e.start(ctx, env, h)
	return value.Str(outcome.Stdout), err
}
