package archive

import (
	"cmp"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
)

// listing gathers the members of an archive of any format, and holds each to the same rules.
type listing struct {
	options Options
	// all includes the members that the options leave out, whose Path is empty.
	all []*Member
	// byName has the latest member of each clean name, and byPath that of each place in the destination.
	byName, byPath     map[string]*Member
	nameBytes, content int64
	found              map[string]bool
}

func newListing(options Options) *listing {
	return &listing{options: options, byName: map[string]*Member{}, byPath: map[string]*Member{}, found: map[string]bool{}}
}

func (l *listing) add(member *Member) error {
	if member.Kind == host.Symlink && member.twin == nil {
		member.target = l.options.transformed(ofTargets, member.target)
	}
	renamed := l.options.renamed(member.Name)
	if err := l.count(member, max(len(member.Name), len(renamed))); err != nil {
		return err
	}
	if leaves(member.Name) || leaves(renamed) {
		return fmt.Errorf("the member %q would be written outside the destination", member.Name)
	}
	l.all = append(l.all, member)
	l.byName[path.Clean(member.Name)] = member
	member.Path = l.options.place(member.Name, l.found)
	if member.Path == "" {
		return nil
	}
	earlier := l.byPath[member.Path]
	switch {
	case member.Kind == host.Special && l.options.namesOnly:
		member.Kind = host.File
	case member.Kind == host.Special:
		return fmt.Errorf("the member %q is a device or pipe, which is %w; leave it out with --exclude", member.Name, args.ErrUnsupported)
	case member.Kind == host.Symlink && member.target == "":
		return fmt.Errorf("the member %q is a link to nothing", member.Name)
	case member.Path == "." && member.Kind != host.Dir:
		return fmt.Errorf("the member %q would replace the destination", member.Name)
	case earlier != nil && (earlier.Kind == host.Dir) != (member.Kind == host.Dir):
		return fmt.Errorf("the archive has %q both as a directory and as a file or link", member.Path)
	case earlier != nil:
		earlier.Path = "" // the later one wins, as with tar
	}
	l.byPath[member.Path] = member
	return nil
}

// addHardlink adds another name for an earlier member.
func (l *listing) addHardlink(name, existing string) error {
	original := l.byName[path.Clean(existing)]
	if original == nil || original.Kind == host.Dir {
		return fmt.Errorf("the member %q is a hard link to %q, which is no earlier file of the archive", name, existing)
	}
	link := *original
	link.Name, link.twin = name, cmp.Or(original.twin, original)
	return l.add(&link)
}

func (l *listing) count(member *Member, nameLength int) error {
	l.nameBytes += int64(nameLength + len(member.target))
	if member.Content != nil && member.twin == nil {
		l.content += int64(min(uint64(member.Content.Size()), MaxContent+1))
	}
	switch {
	case len(l.all) >= MaxMembers:
		return fmt.Errorf("it has more than the limit of %d members", MaxMembers)
	case max(nameLength, len(member.target)) > MaxNameLength:
		return fmt.Errorf("it has a name longer than the limit of %d bytes", MaxNameLength)
	case l.nameBytes > MaxNameBytes:
		return fmt.Errorf("its names take more than the limit of %d MiB", MaxNameBytes>>20)
	case l.content > MaxContent:
		return fmt.Errorf("it holds more than the limit of %d GiB", MaxContent>>30)
	}
	return nil
}

func leaves(name string) bool {
	return path.IsAbs(name) || strings.Contains("/"+name+"/", "/../")
}

func (l *listing) finish() ([]*Member, error) {
	for _, wanted := range l.options.only {
		if !l.found[wanted] {
			return nil, fmt.Errorf("it has no member %q", wanted)
		}
	}
	members := slices.DeleteFunc(l.all, func(member *Member) bool { return member.Path == "" })
	checked := map[string]bool{}
	for _, member := range members {
		for parent := range parents(member.Path) {
			if checked[parent] {
				break
			}
			if above := l.byPath[parent]; above != nil && above.Kind != host.Dir {
				return nil, fmt.Errorf("the member %q lies beneath the link or file %q, and so could be written outside the destination", member.Name, above.Name)
			}
			checked[parent] = true
			if len(checked) > MaxMembers {
				return nil, fmt.Errorf("it has more than the limit of %d directories", MaxMembers)
			}
		}
	}
	return members, nil
}

// parents yields the folders above a relative path, nearest first.
func parents(relative string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := strings.LastIndexByte(relative, '/'); end > 0 && yield(relative[:end]); {
			end = strings.LastIndexByte(relative[:end], '/')
		}
	}
}

// Tops returns the first step of the entries' paths, each once.
func Tops(entries []Entry) []string {
	var tops []string
	for _, entry := range entries {
		if top, _, _ := strings.Cut(entry.Path, "/"); top != "." {
			tops = append(tops, top)
		}
	}
	slices.Sort(tops)
	return slices.Compact(tops)
}

// HasSingleTop is Salt's test for a tidy archive: at the top it lists no file, and at most one folder.
// To Salt the "./" that starts each name of some archives is that folder.
func (a *Archive) HasSingleTop() bool {
	folders := 0
	for _, member := range a.Members {
		switch {
		case len(a.options.steps(member.Name)) != 1, member.Kind == host.Symlink:
		case member.Kind == host.Dir:
			folders++
		default:
			return false
		}
	}
	return folders <= 1
}
