package cp

import (
	"context"
	"fmt"
	"path"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
)

type getDirCall struct {
	Path        string    `salt:"path,required" doc:"A directory's salt:// URL."`
	Destination host.Path `salt:"dest,required" doc:"The directory to put it into. It is created if need be."`
	Environment

	_ args.Unsupported `salt:"template"`
	_ args.Inert       `salt:"gzip"`
}

func (c *getDirCall) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	saltenv, dir, inRoots := fileroots.ParseURL(c.Path, env.In(c.Saltenv).Saltenv)
	if !inRoots {
		return nil, fmt.Errorf("%s is no salt:// URL", Redact(c.Path))
	}
	dir = path.Clean(strings.Trim(dir, "/"))
	members, err := env.Files.List(saltenv, dir)
	if err != nil {
		return nil, err
	}
	if len(members) == 0 && !HasDir(env.Files, saltenv, dir) {
		return nil, fmt.Errorf("the directory %s was %w", c.Path, fileroots.ErrNotFound)
	}
	occupied := map[string]bool{}
	for _, member := range members {
		occupied[path.Dir(member.Path)] = true
	}
	copied := value.NewList()
	for _, member := range members {
		to := c.Destination.Join(strings.TrimPrefix(member.Path, path.Dir(dir)+"/"))
		switch {
		case member.Info.Mode().IsRegular():
			err = put(h, to, true, member)
		case member.Info.IsDir() && !occupied[member.Path]:
			err = host.MakeDirs(h, to, host.Attrs{})
		default:
			continue
		}
		if err != nil {
			return nil, err
		}
		copied.Append(value.Str(to))
	}
	return copied, nil
}
