package file

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

type findCall struct {
	Path    Name     `salt:"path,required" doc:"Where to look; a glob names several places."`
	Actions []string `salt:"args,rest" doc:"The word delete, for delete=f."`
	criteria
	MinDepth int    `salt:"mindepth" doc:"Skip what is fewer levels down than this."`
	MaxDepth *int   `salt:"maxdepth" doc:"Go down at most this many levels."`
	Delete   string `salt:"delete" doc:"Delete the matches of these types: f, d, l, or a for all."`
	Test     bool   `salt:"test" doc:"List what delete would remove, and leave it."`
	Print    string `salt:"print" default:"path" doc:"What to return for each match: any of path, name, size, type, mode, mtime, user, group and md5."`

	_ args.Unsupported `salt:"exec"`
}

func (c *findCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	if slices.Contains(c.Actions, "delete") {
		c.Delete = "f"
	}
	matches, err := c.search(h)
	if err != nil {
		return nil, err
	}
	found := value.NewList()
	for _, match := range matches {
		if c.Delete != "" && !isOfType(match.Kind, c.Delete) {
			continue
		}
		printed, err := c.print(h, match)
		if err == nil && c.Delete != "" && !c.Test {
			err = h.Remove(match.Path)
		}
		if err != nil {
			return nil, err
		}
		found.Append(printed)
	}
	slices.SortStableFunc(found.Items, func(a, b value.Value) int {
		order, _ := value.Compare(a, b) // a name and a number stay as they were found
		return order
	})
	return found, nil
}

func (c *findCall) search(view host.View) (matches []Member, err error) {
	tops, err := c.Path.Glob(view)
	if err != nil {
		return nil, err
	}
	consider := func(member Member, depth int) error {
		if depth >= c.MinDepth {
			if ok, err := c.admit(view, member); err != nil {
				return err
			} else if ok {
				matches = append(matches, member)
			}
		}
		return nil
	}
	for _, top := range tops {
		info, err := described{Subject{Name(top)}, true}.stat(view)
		info.Name = top.Base()
		if err == nil {
			err = consider(Member{Info: info, Path: top}, 0)
		}
		if err == nil && info.Kind == host.Dir && c.enters(0) {
			err = Walk(view, top, func(member Member) error {
				if err := consider(member, member.Depth()+1); err != nil || c.enters(member.Depth()+1) {
					return err
				}
				return fs.SkipDir
			})
		}
		if err != nil {
			return nil, err
		}
	}
	return matches, nil
}

func (c *findCall) enters(depth int) bool { return c.MaxDepth == nil || depth < *c.MaxDepth }

func (c *findCall) print(view host.View, match Member) (value.Value, error) {
	fields := value.NewList()
	for _, name := range words(cmp.Or(strings.TrimSpace(c.Print), "path")) {
		field, err := printField(view, match, name)
		if err != nil {
			return nil, err
		}
		fields.Append(field)
	}
	if fields.Len() == 1 {
		return fields.Items[0], nil
	}
	return fields, nil
}

func printField(view host.View, match Member, name string) (value.Value, error) {
	switch name {
	case "path":
		return value.Str(match.Path), nil
	case "name":
		return value.Str(match.Name), nil
	case "size":
		return value.Int(match.Size), nil
	case "type":
		return value.Str(typeLetter(match.Kind)), nil
	case "mode":
		return value.Int(match.Mode & 0o777), nil
	case "mtime":
		return value.Int(match.ModTime.Unix()), nil
	case "user":
		return UserName(view, match.UID), nil
	case "group":
		return GroupName(view, match.GID), nil
	case "md5":
		if match.Kind != host.File {
			return value.Str(""), nil
		}
		sum, err := HashOf(view, match.Path, "md5")
		return value.Str(sum), err
	}
	return nil, fmt.Errorf("print: unknown field %s", name)
}
