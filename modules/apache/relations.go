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

const available host.Path = "/etc/apache2/mods-available"

// CheckEnabling tells beforehand why a2enmod would fail.
func (n Name) CheckEnabling(ctx context.Context, env *minion.Env) error {
	needed, err := n.closure(env.View())
	if err != nil {
		return err
	}
	enabled, err := Modules().All(ctx, env)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		rivals, err := related(env.View(), name, "Conflicts")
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

// CheckUnneeded fails if the module is enabled, and another one depends on it.
func (n Name) CheckUnneeded(ctx context.Context, env *minion.Env) error {
	enabled, err := Modules().All(ctx, env)
	if _, isEnabled := enabled[string(n)]; !isEnabled {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(enabled)) {
		needed, err := related(env.View(), name, "Depends")
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if slices.Contains(needed, string(n)) {
			return fmt.Errorf("the Apache module %s depends on %s; disable it first", name, n)
		}
	}
	return nil
}

// closure returns the module with all that it depends on.
func (n Name) closure(view host.FileView) (map[string]*struct{}, error) {
	found := map[string]*struct{}{}
	for queue := []string{string(n)}; len(queue) > 0; queue = queue[1:] {
		if found[queue[0]] != nil {
			continue
		}
		found[queue[0]] = &struct{}{}
		needed, err := related(view, queue[0], "Depends")
		if err != nil {
			return nil, err
		}
		queue = append(queue, needed...)
	}
	return found, nil
}

// related reads a comment such as "# Depends: mime" in a module's file.
func related(view host.FileView, name, relation string) ([]string, error) {
	text, err := host.ReadFile(view, available.Join(name+".load"))
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := view.Stat(available); errors.Is(err, fs.ErrNotExist) {
			return nil, nil // Apache is simulated, or yet to be installed
		}
		return nil, host.Missing("the Apache module %s is not installed: %s has no %s.load", name, available, name)
	}
	for line := range strings.Lines(string(text)) {
		if names, ok := strings.CutPrefix(line, "# "+relation+":"); ok {
			return strings.Fields(names), nil
		}
	}
	return nil, err
}
