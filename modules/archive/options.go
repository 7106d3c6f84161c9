package archive

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/py/pattern"
	"gosalt/internal/py/shellwords"
)

// Options say which members to extract, and how. The zero value extracts all as they are.
type Options struct {
	// Strip is the number of leading folders to drop from each name.
	Strip int
	// Password opens an encrypted zip file.
	Password string
	// DefaultModes ignores the archive's permissions.
	DefaultModes bool

	// excluded are tar's patterns, omitted are unzip's, and only are the members to keep.
	excluded, omitted, only []string
	// renaming holds the expressions of --transform as they were given.
	renaming   []string
	transforms []transform
	// keepOld leaves every file that exists, and keepNewer those that are no older than the member.
	keepOld, keepNewer bool
	// namesOnly is for a listing, which needs no password and may hold devices.
	namesOnly                                             bool
	wildcards, masked, touch, ownOwner, numeric, keepDirs bool
}

// ParseOptions reads the command-line options of GNU tar, or of unzip. Any that it cannot honour is an error.
func ParseOptions(format Format, line string) (options Options, err error) {
	words, err := shellwords.Split(line)
	if err != nil {
		return options, fmt.Errorf("options: %w", err)
	}
	for first := true; len(words) > 0 && err == nil; first = false {
		word := words[0]
		switch words = words[1:]; {
		case format == Zip:
			if strings.Trim(word, "-oqn") != "" {
				err = fmt.Errorf("the unzip option %s is %w", word, args.ErrUnsupported)
			}
			options.keepOld = options.keepOld || strings.Contains(word, "n")
		case strings.HasPrefix(word, "--"):
			words, err = options.setLong(word, words)
		case first, strings.HasPrefix(word, "-"):
			err = options.setLetters(strings.TrimPrefix(word, "-"))
		default:
			options.only = append(options.only, strings.TrimRight(word, "/"))
		}
	}
	return options, err
}

func (o *Options) setLetters(letters string) error {
	for _, letter := range letters {
		switch letter {
		case 'x', 'f', 'v', 'z', 'j', 'J', 'a', 'p':
		case 'm':
			o.touch = true
		case 'o':
			o.ownOwner = true
		default:
			return fmt.Errorf("the tar option -%c is %w", letter, args.ErrUnsupported)
		}
	}
	return nil
}

// setLong takes one long option, and returns the words that are left after its value.
func (o *Options) setLong(word string, rest []string) ([]string, error) {
	name, setting, joined := strings.Cut(word, "=")
	const valued = "--strip --strip-component --strip-components --exclude --owner --group --transform --xform --warning"
	if slices.Contains(strings.Fields(valued), name) && !joined {
		if len(rest) == 0 {
			return nil, fmt.Errorf("the tar option %s needs a value", name)
		}
		setting = rest[0]
		rest = rest[1:]
	}
	switch name {
	case "--strip", "--strip-component", "--strip-components":
		count, err := strconv.ParseUint(setting, 10, 16)
		if err != nil {
			return nil, fmt.Errorf("the tar option %s needs a number, not %q", name, setting)
		}
		o.Strip = int(count)
	case "--exclude":
		o.excluded = append(o.excluded, strings.TrimRight(setting, "/"))
	case "--transform", "--xform":
		transforms, err := parseTransforms(setting)
		if err != nil {
			return nil, fmt.Errorf("the tar option %s=%s: %w", name, setting, err)
		}
		o.renaming = append(o.renaming, setting)
		o.transforms = append(o.transforms, transforms...)
	case "--skip-old-files":
		o.keepOld = true
	case "--keep-newer-files":
		o.keepNewer = true
	case "--wildcards":
		o.wildcards = true
	case "--no-same-owner":
		o.ownOwner = true
	case "--numeric-owner":
		o.numeric = true
	case "--no-same-permissions":
		o.masked = true
	case "--touch":
		o.touch = true
	case "--no-overwrite-dir":
		o.keepDirs = true
	case "--owner", "--group": // tar ignores these when it extracts
	case "--warning", "--show-transformed-names", "--totals": // these change only what tar prints
	case "--no-xattrs", "--no-acls", "--no-selinux", "--delay-directory-restore": // as gosalt always does
	case "--extract", "--get", "--verbose", "--overwrite", "--same-owner", "--same-permissions", "--preserve-permissions",
		"--auto-compress", "--gzip", "--gunzip", "--ungzip", "--bzip2", "--xz", "--lzma", "--zstd":
	default:
		return nil, fmt.Errorf("the tar option %s is %w", name, args.ErrUnsupported)
	}
	return rest, nil
}

// Selection describes the options that decide which paths are extracted.
func (o Options) Selection() string {
	return fmt.Sprintf("%d %q %q %t", o.Strip, o.excluded, o.only, o.wildcards) + strings.Join(o.renaming, ";")
}

// KeepsFiles reports whether a file that is in a member's place may stay.
func (o Options) KeepsFiles() bool { return o.keepOld || o.keepNewer }

// renamed returns a member's name after --transform, which sees a folder without its last slash.
func (o Options) renamed(name string) string {
	return o.transformed(ofNames, strings.TrimRight(name, "/"))
}

// place returns where a member goes, or "" if it is left out. It notes in found which of o.only it serves.
func (o Options) place(name string, found map[string]bool) string {
	selected := len(o.only) == 0
	trimmed := strings.TrimRight(name, "/")
	for _, wanted := range o.only {
		if strings.HasPrefix(trimmed+"/", wanted+"/") || o.wildcards && covers(wanted, trimmed) {
			selected = true
			found[wanted] = true
		}
	}
	steps := o.steps(o.renamed(name))
	if !selected || len(steps) == 0 || o.excludes(trimmed) || o.omits(name) {
		return ""
	}
	return path.Join(steps...)
}

// steps returns the parts of a name that stripping leaves. As to tar, a leading "." is a part.
func (o Options) steps(name string) []string {
	steps := strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
	return steps[min(o.Strip, len(steps)):]
}

// excludes is tar's rule: a pattern may match from any step of the name on.
func (o Options) excludes(name string) bool {
	return slices.ContainsFunc(o.excluded, func(glob string) bool { return covers(glob, name) || covers("*/"+glob, name) })
}

func (o Options) omits(name string) bool {
	return slices.ContainsFunc(o.omitted, func(glob string) bool { return glob == name || pattern.Glob(glob, name) })
}

// covers reports whether glob matches name, or a folder above it.
func covers(glob, name string) bool { return pattern.Glob(glob, name) || pattern.Glob(glob+"/*", name) }
