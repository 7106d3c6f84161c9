package reclass

import (
	"cmp"
	"maps"
	"slices"

	"gosalt/internal/diag"
	"gosalt/pillar/reclass/storage"
)

// Class is a file of the inventory's own folder of classes.
type Class struct {
	// Stem is its path below that folder, without the extension.
	Name, Stem string
	// Pos is the whole file.
	Pos diag.Pos
	// Used says that a node had needed it before ReadRest.
	Used bool
	Err  error
}

// ReadRest reads the classes that no node has needed so far, and returns all by name. Those that formulas bring are left out.
// No node may be resolving meanwhile.
func (inv *Inventory) ReadRest() []Class {
	files := slices.SortedFunc(maps.Values(inv.classes), func(a, b *file) int { return cmp.Compare(a.name, b.name) })
	files = slices.DeleteFunc(files, func(f *file) bool { return f.mounted })
	classes := make([]Class, len(files))
	inParallel(len(files), func(i int) {
		file := files[i]
		used := file.entity != nil && !file.surveyed
		file.surveyed = !used
		err := inv.load(file).err
		source := cmp.Or(file.source.Load(), &diag.Source{Name: file.path})
		classes[i] = Class{Name: file.name, Stem: file.stem, Pos: source.At(0), Used: used, Err: err}
	})
	return classes
}

// Samples returns, for each rule of class_mapping that gives classes, a name that fits it and that no node has.
// The error names the rules for which there is none.
func (inv *Inventory) Samples() ([]string, error) {
	if inv.derived == nil {
		return nil, nil
	}
	var names []string
	var unmatched diag.List
	for _, config := range inv.derived().configs {
		own, err := storage.Samples(config.storage, config.domain(), config.facts.Field, inv.Has)
		names = append(names, own...)
		unmatched.Add(err)
	}
	slices.Sort(names)
	return slices.Compact(names), unmatched.Err()
}
