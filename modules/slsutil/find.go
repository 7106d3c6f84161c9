package slsutil

import (
	"context"
	"fmt"
	"path"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/cp"
)

// Exists is slsutil.file_exists, dir_exists and path_exists.
type Exists struct {
	Path    string `salt:"path,required" doc:"A path relative to the file roots."`
	Saltenv string `salt:"saltenv" default:"base" doc:"The environment."`

	files, dirs bool
}

func (e *Exists) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return value.Bool(e.files && hasFile(env, e.Saltenv, e.Path) || e.dirs && cp.HasDir(env.Files, e.Saltenv, e.Path)), nil
}

func hasFile(env *minion.Env, saltenv, relative string) bool {
	_, err := env.Files.Find(saltenv, relative)
	return err == nil
}

type FindUp struct {
	Start   string   `salt:"startpath" doc:"The directory to start in, such as tpldir."`
	Names   []string `salt:"filenames,required" doc:"The names, the preferred one first."`
	Saltenv string   `salt:"saltenv" default:"base" doc:"The environment."`
}

func (f *FindUp) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	exists := func(relative string) bool {
		return hasFile(env, f.Saltenv, relative) || cp.HasDir(env.Files, f.Saltenv, relative)
	}
	dir := path.Clean(f.Start)
	if dir != "." && !exists(dir) {
		return nil, fmt.Errorf("the file roots have no %s to start from", dir)
	}
	for ; ; dir = path.Dir(dir) {
		for _, name := range f.Names {
			if candidate := path.Join(dir, name); exists(candidate) {
				return value.Str(candidate), nil
			}
		}
		if dir == path.Dir(dir) {
			return nil, fmt.Errorf("there is no %s in or above %s", strings.Join(f.Names, " or "), path.Clean(f.Start))
		}
	}
}
