package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

type writeCall struct {
	Subject
	Lines []value.Value `salt:"lines,rest" doc:"The lines."`
	Named []value.Value `salt:"args" doc:"The lines, given by name."`
}

func (c *writeCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	path, err := c.Path.Resolve(h)
	if err != nil {
		return nil, err
	}
	if c.Named != nil {
		c.Lines = c.Named
	}
	err = h.PutFile(path, host.Bytes(endEach(value.Texts(c.Lines), "\n")), host.Attrs{})
	return value.Str(fmt.Sprintf("Wrote %d lines to %q", len(c.Lines), c.Path)), err
}

// Times holds the arguments that date a path.
type Times struct {
	Accessed *int64 `salt:"atime" doc:"The time of the last access, in seconds since 1970; by default mtime."`
	Modified *int64 `salt:"mtime" doc:"The time of the last change, in seconds since 1970; by default now."`
}

// Touch dates a path that is no link, and creates an empty file if nothing is there.
func (t Times) Touch(ctx context.Context, h host.Host, path host.Path) error {
	attrs := host.Attrs{ModTime: time.Now()}
	if t.Modified != nil {
		attrs.ModTime = time.Unix(*t.Modified, 0)
	}
	info, err := host.OrAbsent(h.Lstat(path))
	if err == nil && info.Kind == host.Absent {
		err = h.PutFile(path, host.Bytes{}, attrs)
	} else if err == nil {
		err = h.SetAttrs(path, attrs)
	}
	if err != nil || t.Accessed == nil || *t.Accessed == attrs.ModTime.Unix() {
		return err
	}
	// A host gives both times the same value.
	result, err := h.Run(ctx, host.Command{Argv: []string{"touch", "-ach", "-d", "@" + strconv.FormatInt(*t.Accessed, 10), "--", string(path)}})
	if err == nil && result.Status != 0 {
		return errors.New(strings.TrimSpace(result.Stderr))
	}
	return err
}

type touchCall struct {
	Path Name `salt:"name,required" doc:"The path."`
	Times
}

func (c *touchCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	path, err := c.Path.Resolve(h)
	if err != nil {
		return nil, err
	}
	return value.Bool(true), c.Touch(ctx, h, path)
}

// folders holds the arguments of the functions that create some.
type folders struct {
	Ownership
	Mode *host.Mode `salt:"mode" doc:"The permissions of each new folder."`
}

func (f folders) create(h host.Host, name Name) error {
	dir, pathErr := name.On(h)
	attrs, err := f.Attrs(h)
	if attrs.Mode = f.Mode; pathErr != nil || err != nil {
		return cmp.Or(pathErr, err)
	}
	return host.MakeDirs(h, dir, attrs)
}

type mkdirCall struct {
	Path Name `salt:"dir_path,required" doc:"The folder."`
	folders
}

func (c *mkdirCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return value.Bool(true), c.create(h, c.Path)
}

type makedirsCall struct {
	Subject
	folders
}

func (c *makedirsCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	dir := Name(dirname(string(c.Path)))
	if (question{dir}).info(h, h.Stat).Kind == host.Dir {
		return value.Str(fmt.Sprintf("Directory '%s' already exists", path.Clean(string(dir)))), nil
	}
	return value.None, c.create(h, dir)
}

type removeCall struct {
	Subject

	_ args.Inert `salt:"force"`
}

func (c *removeCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	path, err := c.Path.On(h)
	if path == "/" {
		err = errors.New(`refusing to remove "/"`)
	}
	if err != nil {
		return nil, err
	}
	if info, err := host.OrAbsent(h.Lstat(path)); info.Kind == host.Absent {
		return value.Bool(false), err
	}
	return value.Bool(true), h.Remove(path)
}

type rmdirCall struct {
	Subject

	_ args.Unsupported `salt:"recurse|verbose|older_than"`
}

func (c *rmdirCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	dir, err := c.Path.On(h)
	if err != nil {
		return nil, err
	}
	members, err := h.ReadDir(dir)
	if err != nil || len(members) > 0 || (question{c.Path}).info(h, h.Lstat).Kind != host.Dir {
		return value.Bool(false), err
	}
	return value.Bool(true), h.Remove(dir)
}

// transfer is the arguments of a function with a source and a destination.
type transfer struct {
	From Name `salt:"src,required" doc:"The path that exists."`
	To   Name `salt:"dst|path,required" doc:"The new path."`
}

func (t transfer) paths(view host.View) (from, to host.Path, err error) {
	from, fromErr := t.From.On(view)
	to, err = t.To.On(view)
	return from, to, cmp.Or(fromErr, err)
}

type copyCall struct {
	transfer
	Recurse bool `salt:"recurse" doc:"Allow copying a folder."`
	Prune   bool `salt:"remove_existing" doc:"Remove from the destination what the source lacks."`
}

func (c *copyCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	from, fromErr := c.From.Resolve(h)
	to, err := c.To.Resolve(h)
	if err = cmp.Or(fromErr, err); err != nil {
		return nil, err
	}
	source, err := h.Stat(from)
	switch intoFolder := (question{c.To}).info(h, h.Stat).Kind == host.Dir; {
	case err != nil:
		return nil, err
	case source.Kind == host.Dir && !c.Recurse:
		return nil, fmt.Errorf("%s is a directory; set recurse to copy it", from)
	case source.Kind != host.Dir && intoFolder:
		return nil, fmt.Errorf("%s is a directory; name the file to create", to)
	}
	steps, err := Mirror{From: from, To: to, Owner: AttrsOf(h, source), Prune: c.Prune}.Plan(h)
	if err == nil && source.Kind == host.Dir {
		err = host.MakeDirs(h, to.Dir(), host.Attrs{})
	}
	if err != nil {
		return nil, err
	}
	return value.Bool(true), steps.Run(h)
}

type renameCall struct{ transfer }

func (c *renameCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	from, to, err := c.paths(h)
	if err != nil {
		return nil, err
	}
	return value.Bool(true), h.Rename(from, to)
}

type moveCall struct {
	transfer

	_ args.Unsupported `salt:"disallow_copy_and_unlink"`
}

func (c *moveCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	from, to, err := c.paths(h)
	if err != nil {
		return nil, err
	}
	if (question{c.To}).info(h, h.Stat).Kind == host.Dir {
		if to = to.Join(from.Base()); (question{Name(to)}).info(h, h.Lstat).Kind != host.Absent {
			return nil, fmt.Errorf("%s already exists", to)
		}
	}
	comment := fmt.Sprintf("'%s' moved to '%s'", c.From, c.To)
	return value.NewDict().With("result", value.Bool(true)).With("comment", value.Str(comment)), h.Rename(from, to)
}

type linkCall struct{ transfer }

func (c *linkCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	from, to, err := c.paths(h)
	if err == nil && (question{c.To}).info(h, h.Lstat).Kind != host.Absent {
		err = fmt.Errorf("%s already exists", to)
	}
	if err != nil {
		return nil, err
	}
	return value.Bool(true), h.PutHardlink(to, from)
}

type symlinkCall struct {
	Target string `salt:"src,required" doc:"What the link points to."`
	Subject
	Force  bool `salt:"force" doc:"Replace a file or link that is in the way."`
	Atomic bool `salt:"atomic" doc:"The same as force: a link is always replaced in one step."`
}

func (c *symlinkCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	link, err := c.Path.On(h)
	switch existing := (question{c.Path}).info(h, h.Lstat); {
	case err != nil:
		return nil, err
	case existing.Kind == host.Symlink && path.Clean(existing.Target) == path.Clean(c.Target):
		return value.Bool(true), nil
	case existing.Kind != host.Absent && !c.Force && !c.Atomic:
		return nil, fmt.Errorf("%s already exists; set force to replace it", link)
	}
	return value.Bool(true), h.PutSymlink(link, c.Target, host.Attrs{})
}
