package file

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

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
	Recurse recursion `salt:"recurse" doc:"Allow copying a directory."`
	Prune   bool      `salt:"remove_existing" doc:"Remove from the destination what the source lacks."`
}

// recursion also takes a path for true, as Salt does: postgres-formula's check_cmd is a file.copy, and gets one added.
type recursion bool

func (r *recursion) DecodeArg(given value.Value) error {
	if text, _ := given.(value.Str); strings.HasPrefix(string(text), "/") {
		given = value.Bool(true)
	}
	return args.Decode((*bool)(r), given)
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
	case source.Kind == host.Dir && !bool(c.Recurse):
		return nil, fmt.Errorf("%s is a directory; set recurse to copy it", from)
	case source.Kind != host.Dir && intoFolder:
		return nil, fmt.Errorf("%s is a directory; name the file to create", to)
	}
	steps, err := Mirror{From: from, To: to, Owner: AttrsOf(h, source), Prune: c.Prune, KeepTimes: c.Prune && source.Kind == host.Dir}.Plan(h)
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
		to = to.Join(from.Base())
		if (question{Name(to)}).info(h, h.Lstat).Kind != host.Absent {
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

	_ args.Inert `salt:"follow_symlinks"`
}

func (c *symlinkCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	if c.Path.isRelative() {
		return nil, fmt.Errorf("%q: Link path must be absolute", c.Path)
	}
	link, err := c.Path.On(h)
	switch existing := (question{c.Path}).info(h, h.Lstat); {
	case err != nil:
		return nil, err
	case existing.Kind == host.Symlink && path.Clean(existing.Target) == path.Clean(c.Target):
		return value.Bool(true), nil
	case existing.Kind == host.Absent, c.Force, c.Atomic:
	case existing.Kind == host.Symlink:
		return nil, fmt.Errorf("Found existing symlink: %s; set force to replace it", link) //nolint:staticcheck // Salt's words
	default:
		return nil, fmt.Errorf("Existing path is not a symlink: %s; set force to replace it", link) //nolint:staticcheck // Salt's words
	}
	return value.Bool(true), h.PutSymlink(link, c.Target, host.Attrs{})
}
