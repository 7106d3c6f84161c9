package pip

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/minion"
)

// Package is an installed package, as the name of its metadata tells.
type Package struct {
	Name string `json:"name,omitempty"`
	// Version is empty where a simulation knows no more than the conditions that it Meets.
	Version string   `json:"version,omitempty"`
	Meets   []string `json:"meets,omitempty"`

	metadata host.Path
	written  time.Time
}

func (p Package) String() string { return strings.TrimSuffix(p.Name+"=="+p.Version, "==") }

// Installed holds the packages of each folder that Python searches, in its order, by their normal names.
type Installed []map[string]Package

// normalName follows PEP 503, by which Foo.Bar and foo_bar are one package.
func normalName(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(char rune) bool { return strings.ContainsRune("-_.", char) }), "-")
}

// Find returns the package that Python would import.
func (i Installed) Find(name string) (Package, bool) {
	name = normalName(name)
	for _, folder := range i {
		if found, ok := folder[name]; ok {
			return found, true
		}
	}
	return Package{}, false
}

// All returns those packages, sorted.
func (i Installed) All() (packages []Package) {
	visible := i.visible()
	for _, name := range slices.Sorted(maps.Keys(visible)) {
		packages = append(packages, visible[name])
	}
	return packages
}

// Since returns the packages that were installed, or installed again, since an earlier time.
func (i Installed) Since(earlier Installed) []Package {
	return slices.DeleteFunc(i.All(), func(now Package) bool {
		before, existed := earlier.Find(now.Name)
		sameFiles := before.metadata == now.metadata && before.written.Equal(now.written)
		return existed && sameFiles && before.Version == now.Version && slices.Equal(before.Meets, now.Meets)
	})
}

// memory keeps a run from asking Python, or listing a folder that has not changed, once for each state.
type memory struct {
	// searchPaths maps a command line to its []host.Path, and listings a folder to its listing.
	searchPaths, listings sync.Map
}

type listing struct {
	folder   host.Info
	packages map[string]Package
}

func readFolders(env *minion.Env, view host.FileView, folders []host.Path) (installed Installed, err error) {
	listings := &minion.Remember[memory](env).listings
	for _, folder := range folders {
		info, err := view.Stat(folder)
		if err != nil || info.Kind != host.Dir {
			continue // as Python does
		}
		stored, _ := listings.Load(folder)
		known, ok := stored.(listing)
		if !ok || known.folder.ID != info.ID || !known.folder.ModTime.Equal(info.ModTime) {
			known.folder = info
			if known.packages, err = readFolder(view, folder); err != nil {
				return nil, err
			}
			listings.Store(folder, known)
		}
		installed = append(installed, known.packages)
	}
	return installed, nil
}

func readFolder(view host.FileView, folder host.Path) (map[string]Package, error) {
	members, err := view.ReadDir(folder)
	packages := map[string]Package{}
	for _, member := range members {
		kind := path.Ext(member.Name)
		if kind != ".dist-info" && kind != ".egg-info" {
			continue
		}
		fields := append(strings.Split(strings.TrimSuffix(member.Name, kind), "-"), "")
		found := Package{Name: fields[0], Version: fields[1], metadata: folder.Join(member.Name), written: member.ModTime}
		if kind == ".dist-info" {
			found.metadata = found.metadata.Join("METADATA")
		} else if member.Kind == host.Dir {
			found.metadata = found.metadata.Join("PKG-INFO")
		}
		if found.Version == "" {
			if found, err = found.Exact(view); err != nil {
				return nil, err
			}
		}
		// In a target, pip leaves the metadata of the version that it replaces.
		if other, ok := packages[normalName(found.Name)]; ok && other.written.After(found.written) {
			continue
		}
		// pip leaves names that start with a tilde behind when it is interrupted.
		if !strings.HasPrefix(found.Name, "~") {
			packages[normalName(found.Name)] = found
		}
	}
	return packages, err
}

// Exact returns the package with its name and version as its author spelt them.
func (p Package) Exact(view host.FileView) (Package, error) {
	if p.metadata == "" {
		return p, nil
	}
	data, err := host.ReadFile(view, p.metadata)
	if errors.Is(err, fs.ErrNotExist) {
		return p, nil
	}
	field := func(name string) string {
		_, rest, _ := strings.Cut(string(data), "\n"+name+":")
		line, _, _ := strings.Cut(rest, "\n")
		return strings.TrimSpace(line)
	}
	p.Name = cmp.Or(field("Name"), p.Name)
	p.Version = cmp.Or(field("Version"), p.Version)
	return p, err
}
