package file

import (
	"context"
	"path"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// These functions follow Python's os.path, which unlike Go's package cleans nothing unasked.

type pathText struct {
	Path string `salt:"path,required" doc:"The path, which need not exist."`
}

type basenameCall struct{ pathText }

func (c *basenameCall) Call(_ context.Context, _ *minion.Env, _ host.Host) (value.Value, error) {
	_, base := path.Split(c.Path)
	return value.Str(base), nil
}

type dirnameCall struct{ pathText }

func (c *dirnameCall) Call(_ context.Context, _ *minion.Env, _ host.Host) (value.Value, error) {
	return value.Str(dirname(c.Path)), nil
}

func dirname(text string) string {
	dir, _ := path.Split(text)
	if trimmed := strings.TrimRight(dir, "/"); trimmed != "" {
		return trimmed
	}
	return dir
}

type normpathCall struct{ pathText }

func (c *normpathCall) Call(_ context.Context, _ *minion.Env, _ host.Host) (value.Value, error) {
	clean := path.Clean(c.Path)
	if strings.HasPrefix(c.Path, "//") && !strings.HasPrefix(c.Path, "///") {
		clean = "/" + clean
	}
	return value.Str(clean), nil
}

type joinCall struct {
	Parts []string `salt:"args,rest" doc:"The paths."`
}

func (c *joinCall) Call(_ context.Context, _ *minion.Env, _ host.Host) (value.Value, error) {
	joined := ""
	for _, part := range c.Parts {
		switch {
		case joined == "" || path.IsAbs(part):
			joined = part
		case strings.HasSuffix(joined, "/"):
			joined += part
		default:
			joined += "/" + part
		}
	}
	return value.Str(joined), nil
}
