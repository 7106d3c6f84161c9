package repo

import (
	"slices"

	"gosalt/internal/host"
)

// consolidate moves the sources of all .list files but one into sources.list, and joins those that differ
// only in their components. A stanza stays where it is, as not all of them have a one-line form.
func (e *Edits) consolidate(spared host.Path) error {
	files, err := e.sourceFiles()
	if err != nil {
		return err
	}
	main := files[0]
	files = slices.DeleteFunc(files, func(file *editedFile) bool {
		return file.isDeb822() || file.path == spared && file != main
	})
	var joined []source
	for _, old := range sourcesOf(files) {
		at := slices.IndexFunc(joined, func(s source) bool {
			return s.address() == old.address() && s.disabled == old.disabled && sameWords(s.options, old.options)
		})
		if at < 0 {
			joined = append(joined, old.source)
			continue
		}
		joined[at].components = union(joined[at].components, old.components)
	}
	for _, file := range files {
		if file != main && file.text != "" {
			e.Emptied = append(e.Emptied, file.path)
		}
		file.text = ""
	}
	for _, s := range joined {
		main.text += s.String() + "\n"
	}
	return nil
}

func union(words, more []string) []string { return slices.Concat(words, without(more, words)) }
