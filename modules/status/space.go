package status

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
	"gosalt/modules/kit/sysconf"
	"gosalt/modules/mount"
)

// space is in bytes. What is free but not available is root's reserve.
type space struct{ total, free, available int64 }

// measure returns what it could of the paths' file systems, with the failure for the others.
func measure(ctx context.Context, view host.View, paths ...string) (map[string]space, error) {
	argv := append([]string{"stat", "--file-system", `--printf=%S %b %f %a %n\0`, "--"}, paths...)
	listing, err := tool.Ask(ctx, view, tool.Command(argv...))
	found := map[string]space{}
	for entry := range strings.SplitSeq(listing, "\x00") {
		if words := strings.SplitN(entry, " ", 5); len(words) == 5 {
			block := whole(words[0])
			found[words[4]] = space{block * whole(words[1]), block * whole(words[2]), block * whole(words[3])}
		}
	}
	return found, err
}

type spaceCall struct {
	Words []string `salt:"args,rest" doc:"Paths, and globs of file system types such as ext?. By default, all that is mounted."`
}

func (c spaceCall) paths(env *minion.Env) ([]string, error) {
	mounts, err := mount.ReadMounts(env)
	if err != nil {
		return nil, err
	}
	paths := slices.DeleteFunc(slices.Clone(c.Words), func(word string) bool {
		return !strings.HasPrefix(word, "/") || !sysconf.Exists(env.View(), host.Path(word))
	})
	for _, line := range mounts.Lines {
		matches := func(glob string) bool { return pattern.Glob(glob, line.Entry.Type) }
		if line.Entry.Point != "" && (len(c.Words) == 0 || slices.ContainsFunc(c.Words, matches)) {
			paths = append(paths, string(line.Entry.Point))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths))), nil
}

func (c spaceCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	paths, err := c.paths(env)
	if err != nil {
		return nil, err
	}
	usage := value.NewDict()
	if len(paths) == 0 {
		return usage, nil
	}
	spaces, err := measure(ctx, h, paths...)
	if err != nil && !tool.Exited(err, 1) { // it also fails for one mount that it cannot read
		return nil, err
	}
	for _, path := range paths {
		figures := value.NewDict().With("available", value.None).With("total", value.None)
		if found, measured := spaces[path]; measured {
			figures.With("available", value.Int(found.available)).With("total", value.Int(found.total))
		}
		usage.With(path, figures)
	}
	return usage, nil
}

type usageCall struct {
	Path host.Path `salt:"path,required" doc:"Any path on the file system."`
}

func (c usageCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	spaces, err := measure(ctx, h, string(c.Path))
	if err != nil {
		return nil, fmt.Errorf("cannot measure %s: %w", c.Path, err)
	}
	found := spaces[string(c.Path)]
	used := found.total - found.free
	return value.NewDict().With("total", value.Int(found.total)).With("used", value.Int(used)).
		With("free", value.Int(found.available)).With("percent", percent(used, used+found.available)), nil
}
