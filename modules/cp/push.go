package cp

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/peer"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

type pushCall struct {
	Path         host.Path `salt:"path,required" doc:"The file."`
	KeepSymlinks bool      `salt:"keep_symlinks" doc:"File it under this path, and not that which its links lead to."`
	UploadPath   string    `salt:"upload_path" doc:"Another path to file it under."`
	RemoveSource bool      `salt:"remove_source" doc:"Remove the file once the controller has it."`
}

func (p *pushCall) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	name, err := h.Resolve(p.Path)
	if err != nil {
		return nil, err
	}
	if p.KeepSymlinks {
		name = p.Path
	}
	if err := push(env, h, p.Path, cmp.Or(p.UploadPath, string(name))); err != nil {
		return nil, err
	}
	if p.RemoveSource {
		if err := h.Remove(p.Path); err != nil {
			return nil, err
		}
	}
	return value.Bool(true), nil
}

type pushDirCall struct {
	Path       host.Path `salt:"path,required" doc:"The directory. Links within it are left out."`
	Glob       string    `salt:"glob" default:"*" doc:"Only the files whose names match."`
	UploadPath string    `salt:"upload_path" doc:"Another path to file the directory under."`
}

func (p *pushDirCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	dir, err := h.Resolve(p.Path)
	if err != nil {
		return nil, err
	}
	if info, err := h.Stat(dir); err != nil || info.Kind != host.Dir {
		return (&pushCall{Path: dir, UploadPath: p.UploadPath}).Call(ctx, env, h)
	}
	members, err := host.Tree(h, dir, -1)
	if err != nil {
		return nil, err
	}
	sent := false
	for _, member := range members {
		if member.Kind != host.File || !pattern.Glob(p.Glob, member.Name) {
			continue
		}
		below := strings.TrimPrefix(string(member.Path), string(dir))
		if err := push(env, h, member.Path, cmp.Or(p.UploadPath, string(dir))+"/"+below); err != nil {
			return nil, err
		}
		sent = true
	}
	return value.Bool(sent), nil
}

func push(env *minion.Env, view host.View, file host.Path, name string) error {
	if !view.RunMode().IsReal() {
		return host.ErrDeferred
	}
	if env.Peers == nil {
		return peer.ErrNoFleet
	}
	content, err := view.Content(file)
	if err != nil {
		return err
	}
	if content.Size() > peer.MaxPushed {
		return fmt.Errorf("%s is larger than the limit of %d MiB", file, peer.MaxPushed>>20)
	}
	reader, err := content.Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	return env.Peers.Push(name, reader)
}
