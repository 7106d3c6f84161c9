package cp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
)

// MaxLoadSize is the largest file that a function returns as a value.
const MaxLoadSize = 64 << 20

// Load returns all of some content, within MaxLoadSize.
func Load(content host.Content) (string, error) {
	reader, err := content.Open()
	if err != nil {
		return "", err
	}
	defer reader.Close()
	// Files of /proc have content but no size, so both are checked.
	var text strings.Builder
	if content.Size() <= MaxLoadSize {
		_, err = io.Copy(&text, io.LimitReader(reader, MaxLoadSize+1))
	}
	if max(content.Size(), int64(text.Len())) > MaxLoadSize {
		return "", fmt.Errorf("the file is larger than the limit of %d MiB for reading it whole", MaxLoadSize>>20)
	}
	return text.String(), err
}

// DigestDict returns a digest as Salt's functions do.
func DigestDict(digest host.Digest) *value.Dict {
	return value.NewDict().With("hash_type", value.Str(digest.Algorithm)).With("hsum", value.Str(digest.Hex))
}

// located is the argument that names a source.
type located struct {
	Path string `salt:"path,required" doc:"A salt://, file://, http:// or https:// URL, or an absolute path."`
}

// with returns what use makes of the source, or absent if there is no such source.
func (l located) with(env *minion.Env, absent value.Value, use func(*File) (value.Value, error)) (value.Value, error) {
	file, err := Locate(env, l.Path)
	if errors.Is(err, fileroots.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return absent, nil
	}
	if err != nil {
		return nil, err
	}
	return use(file)
}

type textCall struct {
	located
	Environment
}

func (c *textCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return c.with(env.In(c.Saltenv), value.Bool(false), func(file *File) (value.Value, error) { return file.load(ctx) })
}

func (f *File) load(ctx context.Context) (value.Value, error) {
	content, err := f.Content(ctx)
	if err != nil {
		return nil, err
	}
	text, err := Load(content)
	return value.Str(text), err
}

type hashCall struct{ textCall }

func (c *hashCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return c.with(env.In(c.Saltenv), value.Str(""), func(file *File) (value.Value, error) {
		digest, err := file.Sum(ctx)
		return DigestDict(digest), err
	})
}

// verification holds the arguments with which a function checks a download.
type verification struct {
	Hash      string `salt:"source_hash" doc:"The digest that the content must have."`
	VerifySSL bool   `salt:"verify_ssl" default:"true" doc:"Set to false to accept any certificate."`

	_ args.Inert `salt:"use_etag"`
}

func (v verification) apply(file *File) (err error) {
	file.skipTLSVerify = !v.VerifySSL
	if v.Hash != "" {
		file.Digest, err = ParseDigest(v.Hash)
	}
	return err
}

type cacheCall struct {
	located
	Environment
	verification
}

func (c *cacheCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.with(env.In(c.Saltenv), value.Bool(false), func(file *File) (value.Value, error) {
		if err := c.apply(file); err != nil {
			return nil, err
		}
		return file.cache(ctx, h)
	})
}

// cache returns a path on the node that holds the source.
func (f *File) cache(ctx context.Context, h host.Host) (value.Value, error) {
	content, err := f.Content(ctx)
	if err != nil || f.Local != "" {
		return value.Str(f.Local), err
	}
	return value.Str(CachePath(f.env, f.URL)), PutCached(f.env, h, f.URL, content, host.Attrs{Mode: new(host.Mode(0o600))})
}

// MakeCacheDir creates a private folder below the cache.
func MakeCacheDir(env *minion.Env, h host.Host, dir host.Path) error {
	if err := host.MakeDirs(h, env.Config.CacheDir().Dir(), host.Attrs{}); err != nil {
		return err
	}
	return host.MakeDirs(h, dir, host.Attrs{Mode: new(host.Mode(0o700))})
}

// save writes content to a path, or into a folder under the source's name, and returns where.
func (f *File) save(h host.Host, destination string, makedirs bool, content host.Content) (value.Value, error) {
	to, err := host.ParsePath(destination)
	if err != nil {
		return nil, err
	}
	if info, _ := h.Stat(to); info.Kind == host.Dir || strings.HasSuffix(destination, "/") {
		to = to.Join(path.Clean("/" + f.Base()))
	}
	return value.Str(to), put(h, to, makedirs, content)
}

// put writes through a link, as Salt does.
func put(h host.Host, to host.Path, makedirs bool, content host.Content) error {
	if makedirs {
		if err := host.MakeDirs(h, to.Dir(), host.Attrs{}); err != nil {
			return err
		}
	}
	resolved, err := h.Resolve(to)
	if err != nil {
		return err
	}
	return h.PutFile(resolved, content, host.Attrs{})
}

type getCall struct {
	located
	Destination value.Value `salt:"dest" doc:"The path or directory to write to. Without one the file is cached, and with None its text is returned."`
	Environment
	Makedirs bool `salt:"makedirs" doc:"Create missing parent directories."`
	verification

	_ args.Unsupported `salt:"template"`
	_ args.Inert       `salt:"gzip"`
}

func (c *getCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.with(env.In(c.Saltenv), value.Str(""), func(file *File) (value.Value, error) {
		switch err := c.apply(file); {
		case err != nil:
			return nil, err
		case c.Destination == value.None:
			return file.load(ctx)
		case !value.Truth(c.Destination):
			return file.cache(ctx, h)
		}
		content, err := file.Content(ctx)
		if err != nil {
			return nil, err
		}
		return file.save(h, value.Text(c.Destination), c.Makedirs, content)
	})
}

type templateCall struct {
	located
	Destination string `salt:"dest,required" doc:"The path or directory to write to."`
	Engine      Engine `salt:"template" default:"jinja" doc:"The engine that renders the source."`
	Environment
	Makedirs  bool        `salt:"makedirs" doc:"Create missing parent directories."`
	Variables *value.Dict `salt:"kwargs,extra" doc:"Variables for the template."`
}

func (c *templateCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.with(env.In(c.Saltenv), value.Str(""), func(file *File) (value.Value, error) {
		content, err := Templating{Engine: c.Engine, Context: c.Variables}.Render(ctx, file, nil)
		if err != nil {
			return nil, err
		}
		return file.save(h, c.Destination, c.Makedirs, content)
	})
}
