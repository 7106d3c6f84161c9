package cp

import (
	"context"
	"path"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
)

// HasDir reports whether the roots of an environment hold a folder.
func HasDir(roots *fileroots.Roots, saltenv, dir string) bool {
	siblings, _ := roots.List(saltenv, path.Dir(dir)) // a folder that cannot be listed holds none
	return slices.ContainsFunc(siblings, func(file *fileroots.File) bool { return file.Path == dir && file.Info.IsDir() })
}

type envsCall struct{}

func (c *envsCall) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return value.Strings(slices.Sorted(slices.Values(env.Files.Envs()))), nil
}

type listStatesCall struct{ Environment }

func (c *listStatesCall) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	names, err := env.Files.SLSNames(env.In(c.Saltenv).Saltenv)
	return value.Strings(names), err
}

type listing struct {
	Environment
	Prefix string `salt:"prefix" doc:"List only the paths that start with this."`
}

// each visits the entries of the roots, in order of path.
func (l listing) each(env *minion.Env, visit func(*fileroots.File)) error {
	prefix := strings.Trim(l.Prefix, "/")
	files, err := env.Files.List(env.In(l.Saltenv).Saltenv, path.Dir(prefix))
	for _, file := range files {
		if strings.HasPrefix(file.Path, prefix) {
			visit(file)
		}
	}
	return err
}

type listFilesCall struct{ listing }

func (c *listFilesCall) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	paths := value.NewList()
	return paths, c.each(env, func(file *fileroots.File) {
		if file.Info.Mode().IsRegular() {
			paths.Append(value.Str(file.Path))
		}
	})
}

type listDirsCall struct{ listing }

func (c *listDirsCall) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	paths := value.NewList()
	return paths, c.each(env, func(file *fileroots.File) {
		if file.Info.IsDir() {
			paths.Append(value.Str(file.Path))
		}
	})
}

type listLinksCall struct{ listing }

func (c *listLinksCall) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	targets := value.NewDict()
	return targets, c.each(env, func(file *fileroots.File) {
		if file.Target != "" {
			targets.With(file.Path, value.Str(file.Target))
		}
	})
}
