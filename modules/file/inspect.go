package file

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Subject is the argument of a function about one path.
type Subject struct {
	Path Name `salt:"path,required" doc:"The path."`
}

// Question is the argument of a test, which is false for a path that is empty or cannot be reached.
type Question struct {
	Path Name `salt:"path" doc:"The path."`
}

func (q Question) is(view host.View, stat func(host.Path) (host.Info, error), kind host.Kind) value.Bool {
	path, err := q.Path.On(view)
	if err != nil {
		return false
	}
	info, err := stat(path)
	return err == nil && info.Kind == kind
}

// FileExists is file.file_exists.
type FileExists struct{ Question }

// Call implements modules.Function.
func (f FileExists) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return f.is(h, h.Stat, host.File), nil
}

// DirectoryExists is file.directory_exists.
type DirectoryExists struct{ Question }

// Call implements modules.Function.
func (d DirectoryExists) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return d.is(h, h.Stat, host.Dir), nil
}
