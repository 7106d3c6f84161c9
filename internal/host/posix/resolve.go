// Package posix holds the rules that the real and the simulated hosts share, so that they agree:
// how paths resolve, what a write does to attributes, and how account files read.
package posix

import (
	"fmt"
	"strings"
	"syscall"

	"gosalt/internal/host"
)

// maxLinks is Linux's limit on the links in one path.
const maxLinks = 40

// Resolver follows links one step at a time.
type Resolver struct {
	// Lstat describes a path whose parent is a folder with no link in its path. Absence is no error.
	Lstat func(host.Path) (host.Info, error)
	// Guard refuses to follow a link of anyone but root and Self to what its owner does not own.
	Guard bool
	Self  int
}

// Place is where a path leads.
type Place struct {
	// Path holds no link.
	Path host.Path
	Info host.Info
	// blocked says that a file stands where the path needs a folder.
	blocked bool
	// owner is that of the last thing on the way that exists.
	owner int
}

// Missing returns the system's error if nothing is at the place.
func (p Place) Missing() error {
	switch {
	case p.blocked:
		return syscall.ENOTDIR
	case p.Info.Kind == host.Absent:
		return syscall.ENOENT
	}
	return nil
}

// NotFolder returns the system's error unless a folder is at the place.
func (p Place) NotFolder() error {
	if err := p.Missing(); err != nil || p.Info.Kind == host.Dir {
		return err
	}
	return syscall.ENOTDIR
}

// member is Path.Join for one name, without the cost of cleaning a path that is clean.
func (p Place) member(name string) host.Path {
	switch {
	case name == "..":
		return p.Path.Dir()
	case p.Path == "/":
		return host.Path("/" + name)
	}
	return p.Path + host.Path("/"+name)
}

// Follow resolves every link of path. The place need not exist.
func (r Resolver) Follow(path host.Path) (Place, error) {
	links := 0
	return r.walk(Place{}, string(path), &links)
}

// Describe is Stat, or Lstat unless follow is set.
func (r Resolver) Describe(path host.Path, follow bool) (host.Info, error) {
	var place Place
	var err error
	if follow || path == "/" {
		place, err = r.Follow(path)
	} else {
		place, err = r.Follow(path.Dir())
		if err == nil {
			place, err = r.step(place, path.Base())
		}
	}
	if err == nil {
		err = place.Missing()
	}
	if err != nil {
		return host.Info{}, ReadError(path, err)
	}
	place.Info.Name = path.Base()
	return place.Info, nil
}

func (r Resolver) walk(at Place, path string, links *int) (Place, error) {
	var err error
	if strings.HasPrefix(path, "/") {
		if at, err = r.visit("/", 0); err != nil {
			return Place{}, err
		}
	}
	for name := range strings.SplitSeq(path, "/") {
		next, err := r.step(at, name)
		if err == nil && next.Info.Kind == host.Symlink {
			next, err = r.through(at, next, links)
		}
		if err != nil {
			return Place{}, err
		}
		at = next
	}
	return at, nil
}

func (r Resolver) step(at Place, name string) (Place, error) {
	switch {
	case at.Info.Kind != host.Dir && name == "..":
		return Place{}, at.NotFolder()
	case at.Info.Kind != host.Dir:
		return Place{Path: at.Path.Join(name), blocked: at.blocked || at.Info.Kind != host.Absent, owner: at.owner}, nil
	case name == "" || name == ".":
		return at, nil
	}
	return r.visit(at.member(name), at.owner)
}

func (r Resolver) visit(path host.Path, owner int) (Place, error) {
	info, err := r.Lstat(path)
	if info.Kind != host.Absent {
		owner = info.UID
	}
	return Place{Path: path, Info: info, owner: owner}, err
}

func (r Resolver) through(folder, link Place, links *int) (Place, error) {
	*links++
	if *links > maxLinks {
		return Place{}, syscall.ELOOP
	}
	end, err := r.walk(folder, link.Info.Target, links)
	// The kernel makes links such as /proc/self. In a user namespace they seem to belong to nobody.
	guarded := r.Guard && folder.Path != "/proc"
	if uid := link.Info.UID; err == nil && guarded && uid != 0 && uid != r.Self && uid != end.owner {
		return Place{}, fmt.Errorf("%w: %s belongs to user %d, but %s does not; name the real path, or give the link to root",
			host.ErrForeignLink, link.Path, uid, end.Path)
	}
	return end, err
}
