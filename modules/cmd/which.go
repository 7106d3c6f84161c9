package cmd

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Which returns the path of a program, or "". After PATH it tries the system's usual folders, as Salt does.
func Which(view host.View, name string) host.Path {
	const usual = ":/sbin:/bin:/usr/sbin:/usr/bin:/usr/local/sbin:/usr/local/bin"
	folders := lookup(view.Environ(), "PATH") + usual
	if strings.HasPrefix(name, "/") {
		folders = "/"
	}
	for folder := range strings.SplitSeq(folders, ":") {
		dir, err := host.ParsePath(folder)
		if err != nil {
			continue
		}
		if info, err := view.Stat(dir.Join(name)); err == nil && info.Kind == host.File && info.Mode&0o111 != 0 {
			return dir.Join(name)
		}
	}
	return ""
}

type which struct {
	Cmd string `salt:"cmd,required" doc:"The program's name."`
}

func (w which) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return whichBin{Cmds: []string{w.Cmd}}.Call(ctx, env, h)
}

type whichBin struct {
	Cmds []string `salt:"cmds,required" doc:"The names to try, in order."`
}

func (w whichBin) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	for _, name := range w.Cmds {
		if path := Which(h, name); path != "" {
			return value.Str(path), nil
		}
	}
	return value.None, nil
}

type hasExec struct{ which }

func (e hasExec) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return value.Bool(Which(h, e.Cmd) != ""), nil
}

type shells struct{}

func (shells) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	data, err := host.ReadFile(h, "/etc/shells")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	found := value.NewList()
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			found.Append(value.Str(line))
		}
	}
	return found, nil
}
