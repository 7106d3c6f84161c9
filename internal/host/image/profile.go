package image

import (
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
)

// Profile describes a machine. An Image never changes it, so that any number can share one.
// The zero Profile has only an empty root folder.
type Profile struct {
	// Name is debian, ubuntu, rocky or suse, or that of the built-in profile that this one extends.
	Name string
	// Packages maps the installed packages to their versions.
	Packages map[string]string
	// Files are laid over those of the built-in profile, with the parents that they need.
	Files map[host.Path]File
	// Commands answer probes. The last that matches counts.
	Commands []Answer
	// Records are the JSON of what families' programs hold.
	Records map[host.Thing][]byte
	// Guess, if set, is what the other probes get in place of an empty answer.
	Guess *host.Result

	disk *disk
}

// File is a regular file, unless it is a folder or has a Target.
type File struct {
	Content string
	Dir     bool
	Target  string
	// Mode is 0644 if zero, or 0755 for a folder.
	Mode     host.Mode
	UID, GID int
}

// Answer is what a command prints and returns.
type Answer struct {
	// Command is a shell's script, or a program's words joined by spaces. Each * matches any text.
	Command        string
	Status         int
	Stdout, Stderr string
}

// Extend returns p with the packages, files, records and answers of more, which win.
func (p Profile) Extend(more Profile) Profile {
	p.Packages = joined(p.Packages, more.Packages)
	p.Records = joined(p.Records, more.Records)
	p.Commands = slices.Concat(p.Commands, more.Commands)
	p.disk = p.disk.with(p.Files).with(more.Files)
	p.Files = nil
	return p
}

func joined[K comparable, V any](first, second map[K]V) map[K]V {
	all := map[K]V{}
	maps.Copy(all, first)
	maps.Copy(all, second)
	return all
}

func (a Answer) matches(line string) bool { return Matches(a.Command, line) }

// Matches reports whether a line is the written one, in which each * stands for any text.
func Matches(written, line string) bool {
	start, pattern, starred := strings.Cut(strings.TrimSpace(written), "*")
	line, ok := strings.CutPrefix(line, start)
	if !ok || !starred {
		return ok && line == ""
	}
	parts := strings.Split(pattern, "*")
	for _, part := range parts[:len(parts)-1] {
		_, line, ok = strings.Cut(line, part)
		if !ok {
			return false
		}
	}
	return strings.HasSuffix(line, parts[len(parts)-1])
}
