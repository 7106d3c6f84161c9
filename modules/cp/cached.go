package cp

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// CachePath returns where the copy of a source lies. Its folder is named after a hash of the URL, which
// may hold a password.
func CachePath(env *minion.Env, url string) host.Path {
	sum := sha256.Sum256([]byte(env.Saltenv + " " + url))
	return env.Config.CacheDir().Join(fmt.Sprintf("files/%x", sum[:16])).Join(path.Clean("/" + baseName(url)))
}

// PutCached stores the copy of a source, in a private folder.
func PutCached(env *minion.Env, h host.Host, url string, content host.Content, attrs host.Attrs) error {
	cached := CachePath(env, url)
	if err := MakeCacheDir(env, h, cached.Dir()); err != nil {
		return err
	}
	return h.PutFile(cached, content, attrs)
}

type isCachedCall struct {
	Path string `salt:"path,required" doc:"The source's URL."`
	Environment
}

func (c *isCachedCall) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	cached := CachePath(env.In(c.Saltenv), c.Path)
	info, err := host.OrAbsent(h.Lstat(cached))
	if err != nil {
		return nil, err
	}
	if info.Kind != host.File {
		return value.Str(""), nil
	}
	return value.Str(cached), nil
}
