package sim

import (
	"slices"
	"strings"
	"sync"

	"gosalt/engine/project"
	"gosalt/internal/diag"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
	"gosalt/pillar/reclass"
)

// Change is what differs between two versions of a project. A simulation depends on nothing but what it reads, so
// a node that reads none of that has one result for both. The nil Change reaches every node. It is safe for concurrent use.
type Change struct {
	old, updated       *project.Project
	files, pillarFiles *fileroots.Edits
	texts              func() string
	modelFiles         func() map[string]bool

	mutex sync.Mutex
	// models has nil for a node that the change reaches for sure.
	models map[string]*difference
	// shared holds the new side's files from which the nodes that it misses have a value.
	shared map[string]bool
}

// Compare returns nil where the difference is one that any node may notice, or cannot be told.
func Compare(old, updated *project.Project) *Change {
	c := &Change{old: old, updated: updated, models: map[string]*difference{}, shared: map[string]bool{}}
	before, after := old.Common(), updated.Common()
	if before == nil || after == nil || len(old.Pillar.Models) != len(updated.Pillar.Models) {
		return nil
	}
	common := c.newDifference()
	common.mappings(before, after)
	if !common.isNone() {
		return nil
	}
	var filesKnown, pillarKnown bool
	c.files, filesKnown = fileroots.Compare(old.Files, updated.Files, c.sameName)
	c.pillarFiles, pillarKnown = fileroots.Compare(old.Pillar.Roots, updated.Pillar.Roots, c.sameName)
	modules, modulesKnown := fileroots.Compare(old.ModuleRoots(), updated.ModuleRoots(), c.sameName)
	// The formulas' Python is indexed once for all nodes.
	isPython := func(file *fileroots.File) bool { return strings.HasPrefix(file.Path, "_") }
	if !filesKnown || !pillarKnown || !modulesKnown || modules.Any() || slices.ContainsFunc(c.files.Files, isPython) {
		return nil
	}
	// A target of mine.get matches the pillars of those who publish.
	for name := range after.Field("mine").(*value.Dict).Names() {
		if own := c.of(name); own == nil || len(own.places) > 0 {
			return nil
		}
	}
	c.texts = sync.OnceValue(c.editedTexts)
	c.modelFiles = sync.OnceValue(c.listModelFiles)
	return c
}

func (c *Change) sameName(old, updated string) bool {
	return old == c.old.Counterpart(c.updated, updated)
}

func (c *Change) editedTexts() string {
	var texts strings.Builder
	for _, file := range slices.Concat(c.files.Files, c.pillarFiles.Files) {
		if source, err := file.Source(); err == nil {
			texts.WriteString(source.Text + "\n")
		}
	}
	return texts.String()
}

// IsInModel reports whether no formula and no pillar file differs.
func (c *Change) IsInModel() bool { return c != nil && !c.files.Any() && !c.pillarFiles.Any() }

// Sharing returns the old version with the new one's formulas if those are the same, so that each is read and parsed once.
func (c *Change) Sharing(old *project.Project) *project.Project {
	if !c.IsInModel() || old.Config.Dir != c.updated.Config.Dir {
		return old
	}
	own := *old
	own.Files = c.updated.Files
	own.Renderer = c.updated.Renderer
	own.States = c.updated.States
	return &own
}

// Misses reports whether all that a node could read is the same in both versions, so that it need not run at all.
func (c *Change) Misses(node string) bool {
	if !c.IsInModel() {
		return false
	}
	own := c.of(node)
	return own != nil && own.isNone()
}

// Watch returns what tells whether a run of the node on the new side has read a difference. It is nil if it will.
func (c *Change) Watch(node string) *Watch {
	if c == nil {
		return nil
	}
	own := c.of(node)
	if own == nil {
		return nil
	}
	return &Watch{change: c, difference: own}
}

// IsPrivate reports whether a file is one of the model, from which no node that Misses has held for gets anything.
func (c *Change) IsPrivate(file string) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.modelFiles()[file] && !c.shared[file]
}

// IsSharedKey reports whether a word may be a key of a file that is not private.
func (c *Change) IsSharedKey(word string) bool {
	// Pillar files may compute their keys.
	if c.updated.Pillar.HasFiles() {
		return true
	}
	for _, model := range c.updated.Pillar.Models {
		for _, source := range model.Sources() {
			if strings.Contains(source.Text, word) && !c.IsPrivate(source.Name) {
				return true
			}
		}
	}
	return false
}

func (c *Change) listModelFiles() map[string]bool {
	files := map[string]bool{}
	for _, side := range []*project.Project{c.old, c.updated} {
		for _, model := range side.Pillar.Models {
			for name := range model.Paths() {
				files[c.updated.Counterpart(side, name)] = true
			}
		}
	}
	return files
}

func (c *Change) of(node string) *difference {
	c.mutex.Lock()
	own, known := c.models[node]
	c.mutex.Unlock()
	if known {
		return own
	}
	own = c.compareModels(node)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.models[node] = own
	if own == nil {
		return nil
	}
	for source := range own.counterparts {
		c.shared[source.Name] = c.shared[source.Name] || own.isNone()
	}
	own.counterparts = nil
	return own
}

func (c *Change) compareModels(node string) *difference {
	own := c.newDifference()
	for i, model := range c.updated.Pillar.Models {
		before, oldErr := c.old.Pillar.Resolve(c.old.Pillar.Models[i], node)
		after, newErr := c.updated.Pillar.Resolve(model, node)
		if oldErr != nil || newErr != nil || !slices.Equal(before.Applications, after.Applications) || !own.sameWarnings(before, after) {
			return nil
		}
		for _, application := range after.Applications {
			own.positions(before.ListedAt(application), after.ListedAt(application))
		}
		own.mappings(before.Pillar(), after.Pillar())
		// A SOPS file is opened as a whole.
		if len(before.SOPSFiles)+len(after.SOPSFiles) > 0 && !own.isNone() {
			return nil
		}
	}
	return own
}

func (d *difference) sameWarnings(old, updated *reclass.Node) bool {
	return slices.EqualFunc(diag.Split(old.Warnings()), diag.Split(updated.Warnings()), func(a, b *diag.Error) bool {
		return a.Cause.Error() == b.Cause.Error() && d.positions(a.Pos, b.Pos)
	})
}
