// Package python runs formulas' own Python in a child process: their execution modules, states,
// grains and external pillars, and #!py files. Which functions exist is read from the text, so a run that
// calls none starts no child.
package python

import (
	"errors"
	"io/fs"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/afero"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// Kind is a kind of module. A file root keeps each in a folder of that name, after an underscore.
type Kind string

// The kinds of module.
const (
	Modules Kind = "modules"
	States  Kind = "states"
	Grains  Kind = "grains"
	Pillars Kind = "pillar"
	Utils   Kind = "utils"
)

func kinds() []Kind { return []Kind{Modules, States, Grains, Pillars, Utils} }

// Folder is a place that may hold modules.
type Folder struct {
	Fs afero.Fs
	// Label stands for Dir in messages.
	Dir, Label string
}

// Sources are the modules of a project. It is safe for concurrent use.
type Sources struct {
	byKind  map[Kind]func() []*module
	folders func(Kind) []Folder
}

// NewSources looks into the folders of a kind when that is first asked about. Of two files with one
// name, the earlier wins. warn is told of a folder or file that cannot be read.
func NewSources(folders func(Kind) []Folder, warn func(error)) *Sources {
	sources := &Sources{byKind: map[Kind]func() []*module{}, folders: folders}
	for _, kind := range kinds() {
		sources.byKind[kind] = sync.OnceValue(func() []*module { return readFolders(kind, folders(kind), warn) })
	}
	return sources
}

// module is a file or a package, with what its text suggests. Only running it tells for sure.
type module struct {
	source *diag.Source
	path   string
	// stem is the file's name without .py, and names adds what __virtual__ may return.
	stem  string
	names []string
	// functions are those that the text defines. With open, it may make others as it loads.
	functions []string
	open      bool
	// keys are the dictionary keys that a grain module sets. With hiddenKeys, it may set others.
	keys       []string
	hiddenKeys bool
}

func readFolders(kind Kind, folders []Folder, warn func(error)) []*module {
	var modules []*module
	for _, folder := range folders {
		members, err := afero.ReadDir(folder.Fs, folder.Dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			warn(err)
		}
		for _, member := range members {
			file := member.Name()
			stem, isFile := strings.CutSuffix(file, ".py")
			taken := slices.ContainsFunc(modules, func(other *module) bool { return other.stem == stem })
			if taken || strings.HasPrefix(stem, "_") || strings.Contains(stem, ".") || !isFile && member.Mode().IsRegular() {
				continue
			}
			if !isFile {
				file = path.Join(file, "__init__.py")
			}
			source, err := diag.ReadSource(folder.Fs, path.Join(folder.Dir, file), path.Join(folder.Label, file))
			if err == nil {
				modules = append(modules, scan(kind, source, path.Join(folder.Dir, file), stem))
			} else if !errors.Is(err, fs.ErrNotExist) {
				warn(err)
			}
		}
	}
	return modules
}

var (
	quotedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`['"](\w+)['"]`) })
	// definition matches a def, also below an if or a try, and an assignment at the left margin.
	definition = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:\s*def\s+(\w+)|(\w+)\s*=)`) })
)

func scan(kind Kind, source *diag.Source, file, stem string) *module {
	m := &module{source: source, path: file, stem: stem, names: []string{stem}}
	// statement is what the latest line at the left margin defines.
	statement := ""
	for line := range strings.Lines(source.Text) {
		text := strings.TrimSpace(line)
		if text == "" || text[0] == '#' {
			continue
		}
		atMargin, defined := text[0] == line[0], ""
		if atMargin || strings.HasPrefix(text, "def ") {
			if match := definition().FindStringSubmatch(line); match != nil {
				defined = match[1] + match[2]
			}
		}
		if atMargin {
			statement = defined
		}
		switch {
		case statement == "__virtualname__", statement == "__virtual__" && strings.Contains(text, "return"):
			m.names = append(m.names, quotedNames(text)...)
		case statement == "__func_alias__":
			m.functions = append(m.functions, quotedNames(text)...)
		case defined != "" && defined[0] != '_':
			m.functions = append(m.functions, defined)
		}
		m.open = m.open || strings.HasSuffix(text, "import *") || strings.HasPrefix(text, "from .") || strings.Contains(text, "globals()")
	}
	if kind == Grains {
		m.scanKeys()
	}
	return m
}

func quotedNames(line string) (names []string) {
	for _, match := range quotedName().FindAllStringSubmatch(line, -1) {
		names = append(names, match[1])
	}
	return names
}

// candidates returns the modules that may answer to the first part of a dotted name.
func (s *Sources) candidates(kind Kind, name string) (found []*module) {
	prefix, _, _ := strings.Cut(name, ".")
	for _, m := range s.byKind[kind]() {
		if slices.Contains(m.names, prefix) {
			found = append(found, m)
		}
	}
	return found
}

// importable returns the path and the text of a module such as a.b in the folders of a kind, or nil. A folder
// without __init__.py is an empty package.
func (s *Sources) importable(kind Kind, name string) (value.Value, error) {
	relative := strings.ReplaceAll(name, ".", "/")
	if !fs.ValidPath(relative) {
		return nil, nil
	}
	for _, folder := range s.folders(kind) {
		for _, file := range []string{relative + "/__init__.py", relative + ".py"} {
			source, err := diag.ReadSource(folder.Fs, path.Join(folder.Dir, file), path.Join(folder.Label, file))
			if err == nil {
				return value.Strings([]string{path.Join(folder.Dir, file), source.Text}), nil
			}
			if !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
		if isDir, _ := afero.IsDir(folder.Fs, path.Join(folder.Dir, relative)); isDir {
			return value.Strings([]string{path.Join(folder.Dir, relative, "__init__.py"), ""}), nil
		}
	}
	return nil, nil
}

// Defines reports whether the text of a module defines a function.
func (s *Sources) Defines(kind Kind, name string) bool {
	_, function, _ := strings.Cut(name, ".")
	return slices.ContainsFunc(s.candidates(kind, name), func(m *module) bool { return slices.Contains(m.functions, function) })
}

// MayDefine is Defines, but also holds for a module that makes functions as it loads.
func (s *Sources) MayDefine(kind Kind, name string) bool {
	return s.Defines(kind, name) || slices.ContainsFunc(s.candidates(kind, name), func(m *module) bool { return m.open })
}

// Names yields the functions that the texts define, under each name that their module may take.
func (s *Sources) Names(kind Kind) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, m := range s.byKind[kind]() {
			for _, name := range m.names {
				for _, function := range m.functions {
					if !yield(name + "." + function) {
						return
					}
				}
			}
		}
	}
}
