// Package fileroots serves salt:// paths, and pillar roots, from folders on afero.
package fileroots

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/afero"
)

// ErrNotFound means that no root has the path. It is not fs.ErrNotExist, which is for what a node lacks.
var ErrNotFound = errors.New("not found")

// Root is one folder of an environment.
type Root struct {
	Env string
	Fs  afero.Fs
	Dir string
	// Label stands for Dir in messages, such as a path relative to the project.
	Label string
	// As, if set, says that Dir is a single file, which Find knows by this path.
	As string
	// Ignored, if set, tells the paths that the root does not serve.
	Ignored func(path string) bool
}

// ignores tries both of a file's paths, as Salt does: one in a search, and the other in a listing.
func (r Root) ignores(relative string) bool {
	return r.Ignored != nil && (r.Ignored(relative) || r.Ignored(path.Join(r.Dir, relative)))
}

// below returns where a path lies within Dir.
func (r Root) below(relative string) string {
	if r.As != "" {
		return ""
	}
	return relative
}

// Roots is an ordered list of roots: the first that has a path wins. It is safe for concurrent use.
type Roots struct {
	*store
	// edits and touched are set by Watching.
	edits   *Edits
	touched func()
}

// store is what all views of some roots share.
type store struct {
	roots []Root
	// absoluteDirs has that of each root, with a final slash.
	absoluteDirs func() []string
	// found maps a location to its *File or to the error of looking for it.
	found sync.Map
	// listed maps an environment to a function that returns its SLS names.
	listed sync.Map
	// wholes does the same for all of its files.
	wholes sync.Map
	// sources maps a file's Name to its latest reading. It outlasts Forget, as it only answers for a file that is unchanged.
	sources sync.Map
	// asked holds the paths of the files and folders that were looked for.
	asked sync.Map
}

type location struct{ env, path string }

// New returns the roots, in order of precedence.
func New(roots ...Root) *Roots {
	absoluteDirs := sync.OnceValue(func() (dirs []string) {
		for _, root := range roots {
			dir, _ := filepath.Abs(root.Dir)
			dirs = append(dirs, dir+"/")
		}
		return dirs
	})
	return &Roots{store: &store{roots: roots, absoluteDirs: absoluteDirs}}
}

// All returns the roots in order.
func (r *Roots) All() []Root { return r.roots }

// Envs returns the environments in the order configured.
func (r *Roots) Envs() []string {
	var envs []string
	for _, root := range r.roots {
		if root.Env != AnyEnv && !slices.Contains(envs, root.Env) {
			envs = append(envs, root.Env)
		}
	}
	return envs
}

// AnyEnv is Salt's name for the roots that serve every environment without roots of its own.
const AnyEnv = "__env__"

// Of returns the roots of one environment.
func (r *Roots) Of(env string) []Root {
	var own, fallback []Root
	for _, root := range r.roots {
		switch root.Env {
		case env:
			own = append(own, root)
		case AnyEnv:
			root.Dir, root.Label = strings.ReplaceAll(root.Dir, AnyEnv, env), strings.ReplaceAll(root.Label, AnyEnv, env)
			fallback = append(fallback, root)
		}
	}
	if own == nil && fs.ValidPath(env) {
		return fallback
	}
	return own
}

// Forget drops what has been read, for when a state may have changed the roots.
func (r *Roots) Forget() {
	r.found.Clear()
	r.listed.Clear()
	r.wholes.Clear()
}

// Find returns the regular file at a path relative to the roots.
func (r *Roots) Find(env, relative string) (*File, error) {
	r.note(relative)
	key := location{env, relative}
	cached, ok := r.found.Load(key)
	if !ok {
		r.asked.Store(strings.TrimPrefix(path.Clean(relative), "/"), true)
		if file, err := r.search(env, relative); err != nil {
			cached, _ = r.found.LoadOrStore(key, err)
		} else {
			cached, _ = r.found.LoadOrStore(key, file)
		}
	}
	if file, ok := cached.(*File); ok {
		return file, nil
	}
	return nil, cached.(error)
}

// WasAsked reports whether a path has been looked for, or a folder above it listed. Listing the whole root does not count.
func (r *Roots) WasAsked(relative string) bool {
	for ; relative != "." && relative != "/"; relative = path.Dir(relative) {
		if _, asked := r.asked.Load(relative); asked {
			return true
		}
	}
	return false
}

// At returns the regular file of any environment that lies at an absolute path, or nil.
func (r *Roots) At(absolute string) *File {
	absolute = path.Clean(absolute)
	for i, root := range r.roots {
		relative, inside := strings.CutPrefix(absolute, r.absoluteDirs()[i])
		if !inside {
			continue
		}
		r.note(relative)
		if info, err := root.Fs.Stat(path.Join(root.Dir, relative)); err == nil && info.Mode().IsRegular() {
			return r.newFile(root, relative, info)
		}
	}
	return nil
}

func (r *Roots) search(env, relative string) (*File, error) {
	clean, err := confine(relative)
	if err != nil {
		return nil, err
	}
	for _, root := range r.Of(env) {
		if root.As != "" && root.As != clean {
			continue
		}
		info, err := root.Fs.Stat(path.Join(root.Dir, root.below(clean)))
		if err == nil && info.Mode().IsRegular() && !root.ignores(clean) {
			return r.newFile(root, clean, info), nil
		}
		if err != nil && !isAbsent(err) {
			return nil, err
		}
	}
	return nil, notFound{clean, env}
}

// notFound is worded only when it is read, as most searches go on to the next candidate.
type notFound struct{ path, env string }

func (e notFound) Error() string {
	return fmt.Sprintf("salt://%s %v in saltenv '%s'", e.path, ErrNotFound, e.env)
}

func (e notFound) Unwrap() error { return ErrNotFound }

// IsNotFound reports whether err is a failed search of the roots itself, with no other words around it.
func IsNotFound(err error) bool {
	missing, ok := errors.AsType[notFound](err)
	return ok && err.Error() == missing.Error()
}

// Sought returns the path that a search of the roots did not find, or "".
func Sought(err error) string {
	missing, _ := errors.AsType[notFound](err)
	return missing.path
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func confine(relative string) (string, error) {
	clean := path.Clean(strings.TrimLeft(relative, "/"))
	if clean == ".." || strings.HasPrefix(clean, "../") {
		return "", fmt.Errorf("salt://%s leads outside the file roots", relative)
	}
	return clean, nil
}

// ParseURL splits a salt:// URL into its environment, by default env, and its path.
func ParseURL(text, env string) (urlEnv, relative string, ok bool) {
	relative, ok = strings.CutPrefix(text, "salt://")
	if plain, escaped := strings.CutPrefix(relative, "|"); escaped && ok {
		relative = plain
	}
	if before, query, found := strings.Cut(relative, "?"); found {
		if values, err := url.ParseQuery(query); err == nil && values.Has("saltenv") {
			return values.Get("saltenv"), before, ok
		}
	}
	return env, relative, ok
}
