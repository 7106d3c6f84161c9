package apache

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
)

// file is where a part lies, enabled or not.
func (p Part) file(name string) host.Path {
	switch p {
	case Site:
		return host.Path("/etc/apache2/sites-available").Join(name + ".conf")
	case Conf:
		return host.Path("/etc/apache2/conf-available").Join(name + ".conf")
	}
	return host.Path("/etc/apache2/mods-available").Join(name + ".load")
}

// CheckEnabling tells beforehand why the program would fail.
func (p Part) CheckEnabling(ctx context.Context, env *minion.Env, name Name) error {
	if p == Module {
		return checkConflicts(ctx, env, name)
	}
	needed, err := p.related(env.View(), string(name), "Depends")
	if err != nil {
		return err
	}
	for _, module := range needed {
		found, err := Module.Enabled().Find(ctx, env, module)
		if err != nil {
			return err
		}
		if found == nil {
			const message = "the Apache %s %s depends on the module %s; enable that first"
			return host.Lacks(Module.Enabled().Thing(module), message, p, name, module)
		}
	}
	return nil
}

func checkConflicts(ctx context.Context, env *minion.Env, module Name) error {
	needed, err := Module.closure(env.View(), module)
	if err != nil {
		return err
	}
	enabled, err := Module.Enabled().All(ctx, env)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		rivals, err := Module.related(env.View(), name, "Conflicts")
		if err != nil {
			return err
		}
		for _, rival := range rivals {
			if _, isEnabled := enabled[rival]; isEnabled {
				return fmt.Errorf("the Apache module %s conflicts with %s; disable that first", name, rival)
			}
		}
	}
	return nil
}

// links is the directory of those that are enabled.
func (p Part) links() host.Path {
	return host.Path(strings.TrimSuffix(string(p.file("any").Dir()), "available") + "enabled")
}

// CheckDisabling fails for a file in the place of the link, which the program would leave and report success.
func (p Part) CheckDisabling(ctx context.Context, env *minion.Env, name Name) error {
	link := p.links().Join(p.file(string(name)).Base())
	if info, _ := env.View().Lstat(link); info.Kind == host.File {
		return fmt.Errorf("%s is no link, so a2dis%s would leave it; remove it with file.absent", link, p)
	}
	if p != Module {
		return nil
	}
	return checkUnneeded(ctx, env, name)
}

// checkUnneeded fails for a module that is enabled, and that another one depends on.
func checkUnneeded(ctx context.Context, env *minion.Env, module Name) error {
	enabled, err := Module.Enabled().All(ctx, env)
	if _, isEnabled := enabled[string(module)]; !isEnabled {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(enabled)) {
		needed, err := Module.related(env.View(), name, "Depends")
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if slices.Contains(needed, string(module)) {
			return fmt.Errorf("the Apache module %s depends on %s; disable it first", name, module)
		}
	}
	return nil
}

// closure returns what is enabled with name: a module brings all that it depends on.
func (p Part) closure(view host.FileView, name Name) (map[string]*struct{}, error) {
	found := map[string]*struct{}{}
	for queue := []string{string(name)}; len(queue) > 0; queue = queue[1:] {
		if found[queue[0]] != nil {
			continue
		}
		found[queue[0]] = &struct{}{}
		needed, err := p.related(view, queue[0], "Depends")
		if err != nil {
			return nil, err
		}
		if p == Module {
			queue = append(queue, needed...)
		}
	}
	return found, nil
}

// related reads a comment such as "# Depends: mime" before the first directive of a part's file.
func (p Part) related(view host.FileView, name, relation string) ([]string, error) {
	file := p.file(name)
	text, err := host.ReadFile(view, file)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := view.Stat(file.Dir()); errors.Is(err, fs.ErrNotExist) {
			return nil, nil // Apache is SUSE's, simulated, or yet to be installed
		}
		const message = "the Apache %s %s is not installed: %s has no %s"
		return nil, host.Missing(message, p.Noun(), name, file.Dir(), file.Base())
	}
	for line := range strings.Lines(string(text)) {
		if names, ok := strings.CutPrefix(line, "# "+relation+":"); ok {
			return strings.Fields(names), nil
		}
		if bare := strings.TrimSpace(line); bare != "" && bare[0] != '#' {
			break
		}
	}
	return nil, err
}
