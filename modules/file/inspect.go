package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Subject is the argument of a function about one path.
type Subject struct {
	Path Name `salt:"path,required" doc:"The path."`
}

// question is the argument of a test, which is false for a path that is empty or cannot be reached.
type question struct {
	Path Name `salt:"path" doc:"The path."`
}

func (q question) info(view host.View, stat func(host.Path) (host.Info, error)) host.Info {
	if path, err := q.Path.On(view); err == nil {
		if info, err := stat(path); err == nil {
			return info
		}
	}
	return host.Info{}
}

type fileExistsCall struct{ question }

func (c *fileExistsCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return value.Bool(c.info(h, h.Stat).Kind == host.File), nil
}

type directoryExistsCall struct{ question }

func (c *directoryExistsCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return value.Bool(c.info(h, h.Stat).Kind == host.Dir), nil
}

type isLinkCall struct {
	question

	_ args.Inert `salt:"nostat"`
}

func (c *isLinkCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return value.Bool(c.info(h, h.Lstat).Kind == host.Symlink), nil
}

type isHardlinkCall struct{ question }

func (c *isHardlinkCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return value.Bool(c.info(h, h.Lstat).Links > 1), nil
}

type existsGlobCall struct{ Subject }

func (c *existsGlobCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	paths, err := c.Path.Glob(h)
	return value.Bool(len(paths) > 0), err
}

// described is the arguments of a function that returns an attribute.
type described struct {
	Subject
	Follow bool `salt:"follow_symlinks" default:"true" doc:"Set to false to describe a link itself."`
}

func (d described) stat(view host.View) (host.Info, error) {
	path, err := d.Path.On(view)
	if err != nil {
		return host.Info{}, err
	}
	info, err := view.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return info, host.Missing("Path not found: %s", path)
	}
	if err == nil && info.Kind == host.Symlink && d.Follow {
		if target, err := view.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			return target, err
		}
	}
	return info, err
}

type statsCall struct {
	Subject
	Algorithm string `salt:"hash_type" doc:"Also return this digest of the content, as sum."`
	Follow    bool   `salt:"follow_symlinks" default:"true" doc:"Set to false to describe a link itself."`
}

func (c *statsCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	info, err := described{c.Subject, c.Follow}.stat(h)
	if err != nil {
		return nil, err
	}
	locate := c.Path.On
	if c.Follow {
		locate = c.Path.Resolve
	}
	target, err := locate(h)
	stats := value.NewDict().With("inode", value.Int(info.ID.Inode)).With("uid", value.Int(info.UID)).With("gid", value.Int(info.GID)).
		With("group", GroupName(h, info.GID)).With("user", UserName(h, info.UID)).
		With("atime", seconds(info.AccessTime)).With("mtime", seconds(info.ModTime)).With("ctime", seconds(info.ChangeTime)).
		With("size", value.Int(info.Size)).With("mode", value.Str(info.Mode.String()))
	if err == nil && c.Algorithm != "" {
		var sum string
		sum, err = HashOf(h, target, c.Algorithm)
		stats.With("sum", value.Str(sum))
	}
	kinds := [...]value.Str{host.File: "file", host.Dir: "dir", host.Symlink: "link", host.Special: "special"}
	return stats.With("type", kinds[info.Kind]).With("target", value.Str(target)), err
}

func seconds(moment time.Time) value.Float { return value.Float(moment.UnixMicro()) / 1e6 }

type modeCall struct{ described }

func (c *modeCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	info, err := c.stat(h)
	return value.Str(info.Mode.String()), err
}

type userCall struct{ described }

func (c *userCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	info, err := c.stat(h)
	return UserName(h, info.UID), err
}

type groupCall struct{ described }

func (c *groupCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	info, err := c.stat(h)
	return GroupName(h, info.GID), err
}

type uidCall struct{ described }

func (c *uidCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	info, err := c.stat(h)
	return value.Int(info.UID), err
}

type gidCall struct{ described }

func (c *gidCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	info, err := c.stat(h)
	return value.Int(info.GID), err
}

type readdirCall struct{ Subject }

func (c *readdirCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	dir, err := c.Path.On(h)
	if err != nil {
		return nil, err
	}
	members, err := h.ReadDir(dir)
	names := value.Strings([]string{".", ".."})
	for _, member := range members {
		names.Append(value.Str(member.Name))
	}
	return names, err
}

type readlinkCall struct {
	Subject
	Canonicalize bool `salt:"canonicalize" doc:"Follow every link, and return an absolute path."`
}

func (c *readlinkCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	name := c.Path.Expand(h)
	if name.isRelative() {
		return nil, fmt.Errorf("%q: Path to link must be absolute", name)
	}
	info, err := described{Subject: Subject{name}}.stat(h)
	if err == nil && info.Kind != host.Symlink {
		err = fmt.Errorf("%s: A valid link was not specified", name)
	}
	if err != nil || !c.Canonicalize {
		return value.Str(info.Target), err
	}
	target, err := name.Resolve(h)
	return value.Str(target), err
}

type diskUsageCall struct{ Subject }

func (c *diskUsageCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	top, err := c.Path.On(h)
	if err != nil {
		return nil, err
	}
	info, err := host.OrAbsent(h.Stat(top))
	if info.Kind != host.Dir {
		return value.Int(info.Size), err
	}
	var total int64
	counted := map[host.FileID]bool{}
	err = Walk(h, top, func(member Member) error {
		if member.Kind == host.File && !counted[member.ID] {
			total += member.Size
			counted[member.ID] = member.Links > 1
		}
		return nil
	})
	return value.Int(total), err
}
