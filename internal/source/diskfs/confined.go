package diskfs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/afero"
)

// ErrOutside is the refusal of a path that leads out of a project.
var ErrOutside = errors.New("it lies outside the project, where an offline command reads and writes only what --allow names")

const maxLinks = 40

// confined is a file system of which only some folders can be reached, whatever links and settings say.
// A pull request must not make a check print the files of the machine that it runs on.
type confined struct {
	afero.Fs
	links   afero.LinkReader
	current string
	// roots hold no link.
	roots []string
	// folders maps a folder's path to the one without links.
	folders sync.Map
}

// Confine returns fsys limited to the project and the named paths. A named path within the project adds nothing,
// since it may be one of the project's own links. A file system that is not the machine's, such as one in memory or
// below a base path, is returned as it is.
func Confine(fsys afero.Fs, project string, named ...string) afero.Fs {
	links, hasLinks := fsys.(afero.LinkReader)
	if !hasLinks {
		return fsys
	}
	c := &confined{Fs: fsys, links: links}
	c.current, _ = os.Getwd() // without it, relative paths lead nowhere anyway
	if _, err := links.ReadlinkIfPossible(c.current); errors.Is(err, afero.ErrNoReadlink) || c.current != "" && errors.Is(err, fs.ErrNotExist) {
		return fsys
	}
	c.current, _ = c.resolve(c.current, 0)
	for i, path := range append([]string{project}, named...) {
		if root, err := c.resolve(c.absolute(path), 0); err == nil && (i == 0 || !holds(c.absolute(project), c.absolute(path))) {
			c.roots = append(c.roots, root)
		}
	}
	return c
}

// Roots returns the folders that Confine has limited fsys to, or nil if it has not.
func Roots(fsys afero.Fs) []string {
	if c, ok := fsys.(*confined); ok {
		return c.roots
	}
	return nil
}

func holds(folder, path string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && (folder == "/" || rest == "" || rest[0] == '/')
}

func (c *confined) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.current, path)
}

// resolve follows every link of an absolute path, which need not exist.
func (c *confined) resolve(path string, followed int) (string, error) {
	if path == "/" || !filepath.IsAbs(path) {
		return path, nil
	}
	parent, err := c.resolveFolder(filepath.Dir(path), followed)
	if err != nil {
		return "", err
	}
	path = filepath.Join(parent, filepath.Base(path))
	target, err := c.links.ReadlinkIfPossible(path)
	switch {
	case err != nil || target == "":
		return path, nil
	case followed == maxLinks:
		return "", syscall.ELOOP
	case !filepath.IsAbs(target):
		target = filepath.Join(parent, target)
	}
	return c.resolve(filepath.Clean(target), followed+1)
}

func (c *confined) resolveFolder(path string, followed int) (string, error) {
	if known, ok := c.folders.Load(path); ok {
		return known.(string), nil
	}
	resolved, err := c.resolve(path, followed)
	if err == nil {
		c.folders.Store(path, resolved)
	}
	return resolved, err
}

// admit returns the path without links, which is the one to use: the kernel may read ".." otherwise than it was judged.
func (c *confined) admit(path string, creates bool) (string, error) {
	resolved, err := c.resolve(c.absolute(path), 0)
	// A CI's checkout keeps its token in .git.
	inside := slices.ContainsFunc(c.roots, func(root string) bool {
		return holds(root, resolved) && !strings.Contains(resolved[len(root):], "/.git/")
	})
	if err == nil && !inside {
		err = ErrOutside
		if _, missing := c.Fs.Stat(resolved); !creates && errors.Is(missing, fs.ErrNotExist) {
			err = syscall.ENOENT
		}
	}
	if err != nil {
		return "", &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return resolved, nil
}

// within calls use with the admitted path, and gives its error the path as it was written.
func within[T any](c *confined, path string, creates bool, use func(resolved string) (T, error)) (result T, err error) {
	resolved, err := c.admit(path, creates)
	if err != nil {
		return result, err
	}
	result, err = use(resolved)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = &fs.PathError{Op: failure.Op, Path: path, Err: failure.Err}
	}
	return result, err
}

func (c *confined) Open(path string) (afero.File, error) { return within(c, path, false, c.Fs.Open) }

func (c *confined) Stat(path string) (fs.FileInfo, error) { return within(c, path, false, c.Fs.Stat) }

func (c *confined) OpenFile(path string, flag int, mode fs.FileMode) (afero.File, error) {
	return within(c, path, flag&os.O_CREATE != 0, func(resolved string) (afero.File, error) { return c.Fs.OpenFile(resolved, flag, mode) })
}

func (c *confined) Create(path string) (afero.File, error) { return within(c, path, true, c.Fs.Create) }

func (c *confined) MkdirAll(path string, mode fs.FileMode) error {
	resolved, err := c.admit(path, true)
	if err != nil {
		return err
	}
	return c.Fs.MkdirAll(resolved, mode)
}

func (c *confined) ReadlinkIfPossible(path string) (string, error) {
	return within(c, filepath.Dir(path), false, func(folder string) (string, error) {
		return c.links.ReadlinkIfPossible(filepath.Join(folder, filepath.Base(path)))
	})
}

// LstatIfPossible keeps afero.Walk from following links.
func (c *confined) LstatIfPossible(path string) (fs.FileInfo, bool, error) {
	lstater, ok := c.Fs.(afero.Lstater)
	if _, err := c.admit(filepath.Dir(path), false); err != nil || !ok {
		info, err := c.Stat(path)
		return info, false, err
	}
	return lstater.LstatIfPossible(path)
}
