package repo

import (
	"cmp"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/deb822"
	"gosalt/internal/minion"
)

const mainList host.Path = "/etc/apt/sources.list"

// sourceFiles opens all that apt reads sources from.
func (e *Edits) sourceFiles() ([]*editedFile, error) {
	main, err := e.open(mainList)
	if err != nil {
		return nil, err
	}
	parts, err := e.openAll(mainList+".d", ".list", ".sources")
	return append([]*editedFile{main}, parts...), err
}

func (f *editedFile) isDeb822() bool { return strings.HasSuffix(string(f.path), ".sources") }

// reviser returns what a source is to become, and false to drop it.
type reviser func(source) (source, bool)

// revise passes each source of the file through revise, and rewrites only those that change.
func (f *editedFile) revise(revise reviser) {
	var text strings.Builder
	if f.isDeb822() {
		for stanza := range deb822.Paragraphs(f.text) {
			text.WriteString(reviseStanza(stanza, revise))
		}
		f.text = text.String()
		return
	}
	for line := range strings.Lines(f.text) {
		if old, err := parseSource(line); err == nil {
			if revised, keep := revise(old); !keep {
				line = ""
			} else if !revised.equals(old) {
				line = revised.String() + "\n"
			}
		}
		text.WriteString(line)
	}
	f.text = text.String()
}

// reviseStanza splits off a source that changes, so that the others of its stanza stay as they are.
func reviseStanza(stanza deb822.Paragraph, revise reviser) string {
	for _, old := range stanzaSources(stanza) {
		revised, keep := revise(old)
		if keep && revised.equals(old) {
			continue
		}
		var joined editedFile
		for _, part := range old.outOf(stanza) {
			joined.addParagraph(string(part))
		}
		if keep {
			joined.addParagraph(string(revised.into(stanza)))
		}
		return joined.text
	}
	return string(stanza)
}

// located is a source with its file.
type located struct {
	source
	file *editedFile
}

func sourcesOf(files []*editedFile) (all []located) {
	for _, file := range files {
		file.revise(func(s source) (source, bool) {
			all = append(all, located{s, file})
			return s, true
		})
	}
	return all
}

// sourceIndex holds apt's sources by their address.
type sourceIndex map[address][]located

// index holds the sources before any edit. Do not change it.
func (e *Edits) index() (sourceIndex, error) {
	return minion.Look(e.env, func(host.View) (sourceIndex, error) {
		files, err := newEdits(e.env).sourceFiles()
		index := sourceIndex{}
		for _, one := range sourcesOf(files) {
			index[one.address()] = append(index[one.address()], one)
		}
		return index, err
	})
}

// configured returns the sources that have the address of s, before any edit.
func (e *Edits) configured(s source) ([]located, error) {
	index, err := e.index()
	return slices.Clone(index[s.address()]), err
}

// becomes returns what l has to be to count as wanted. A stanza keeps the options and components
// that wanted does not name, since it is usually the distribution's own.
func (l located) becomes(wanted source) source {
	if wanted.comment == "" || l.file.isDeb822() {
		wanted.comment = l.comment
	}
	if l.file.isDeb822() {
		merged := l.source
		for _, option := range wanted.options {
			name, text, _ := strings.Cut(option, "=")
			merged.setOption(name, text)
		}
		wanted.options = merged.options
		wanted.components = union(l.components, wanted.components)
	}
	return wanted
}

// putSource makes wanted one of apt's sources. As in Salt, one that is there already is changed where
// it is, and clean empties the target only if something has to change.
func (e *Edits) putSource(wanted source, target host.Path, clean bool) error {
	e.New = wanted.describe()
	known, err := e.configured(wanted)
	if stale, found := staleSources(known, wanted); err != nil || found && len(stale) == 0 && !e.Any() {
		return err
	}
	files, err := e.sourceFiles()
	if err != nil {
		return err
	}
	home, err := e.open(target)
	if err != nil {
		return err
	}
	if !slices.Contains(files, home) {
		files = append(files, home)
	}
	stale, found := staleSources(sourcesOf(files), wanted)
	if found && len(stale) == 0 {
		return nil
	}
	if found {
		e.Old = stale[0].describe()
	}
	if clean {
		for _, old := range sourcesOf([]*editedFile{home}) {
			if !old.disabled && !old.overlaps(wanted) {
				e.Dropped = append(e.Dropped, old.describe())
			}
		}
		home.text = ""
		stale, found = staleSources(sourcesOf(files), wanted)
	}
	for _, old := range stale {
		old.file.revise(func(s source) (source, bool) {
			if s.equals(old.source) {
				return old.becomes(wanted), true
			}
			return s, true
		})
	}
	switch {
	case found:
	case home.isDeb822():
		home.addParagraph(string(wanted.into("")))
	default:
		home.text = ended(home.text) + wanted.String() + "\n"
	}
	return nil
}

// staleSources returns the sources that must change to become wanted, and whether any overlaps with it.
// To disable a source takes all its active copies; to enable it, one is enough.
func staleSources(all []located, wanted source) (stale []located, found bool) {
	matches := slices.DeleteFunc(all, func(old located) bool { return !old.overlaps(wanted) })
	active := slices.DeleteFunc(slices.Clone(matches), func(old located) bool { return old.disabled })
	switch {
	case len(matches) == 0:
		return nil, false
	case wanted.disabled:
		return active, true
	case slices.ContainsFunc(active, func(old located) bool { return old.becomes(wanted).equals(old.source) }):
		return nil, true
	}
	return slices.Concat(active, matches)[:1], true
}

// dropSource removes unwanted's components from every source, and the sources that have none left.
func (e *Edits) dropSource(unwanted source) error {
	if known, err := e.configured(unwanted); err != nil || len(known) == 0 {
		return err
	}
	files, err := e.sourceFiles()
	for _, file := range files {
		file.drop(unwanted)
	}
	return err
}

func (f *editedFile) drop(unwanted source) {
	f.revise(func(s source) (source, bool) {
		if arch := unwanted.option("arch"); !s.overlaps(unwanted) || arch != "" && arch != s.option("arch") {
			return s, true
		}
		s.components = without(s.components, unwanted.components)
		return s, len(s.components) > 0 && len(unwanted.components) > 0
	})
}

// place puts a source where r wants it.
func (e *Edits) place(r Repository, wanted source) error {
	if err := e.evacuate(r, wanted); err != nil {
		return err
	}
	known, err := e.configured(wanted)
	if err != nil {
		return err
	}
	for _, old := range known {
		if r.Consolidate && !old.disabled && old.overlaps(wanted) { // or it would undo what was joined
			wanted.components = union(old.components, wanted.components)
		}
	}
	if err := e.putSource(wanted, cmp.Or(r.File, mainList), r.CleanFile); err != nil || !r.Consolidate || !e.Any() {
		return err
	}
	return e.consolidate(r.File)
}

// evacuate takes a source out of the files that r is to leave.
func (e *Edits) evacuate(r Repository, wanted source) error {
	known, err := e.configured(wanted)
	if err != nil {
		return err
	}
	for _, old := range known {
		if !r.leaves(old.file.path) {
			continue
		}
		file, err := e.open(old.file.path)
		if err != nil {
			return err
		}
		wanted.options = nil // whatever its architecture
		file.drop(wanted)
	}
	return nil
}
