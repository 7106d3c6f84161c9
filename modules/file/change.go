package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"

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

// folders holds the arguments of the functions that create some.
type folders struct {
	Ownership
	Mode *host.Mode `salt:"mode" doc:"The permissions of each new directory."`
}

func (f folders) create(h host.Host, name Name) error {
	dir, pathErr := name.On(h)
	attrs, err := f.Attrs(h)
	attrs.Mode = f.Mode
	if pathErr != nil || err != nil {
		return cmp.Or(pathErr, err)
	}
	return host.MakeDirs(h, dir, attrs)
}

type mkdirCall struct {
	Path Name `salt:"dir_path,required" doc:"The directory."`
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
