// Package reclass resolves a reclass 1.7 inventory: classes, merging, references, exports and queries.
//
// Each file is compiled once into immutable terms. Nodes whose lists of classes start alike share
// that merged tree; a node adds its own file on top, and only what holds a reference is evaluated per node.
package reclass

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/spf13/afero"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// Inventory is a set of nodes and classes. It reads each file at most once, when it is first needed,
// and is safe for concurrent use.
type Inventory struct {
	*model
	nodesFolder string
	nodes       catalog
	names       []string
	columns     memo[[]cell]
	// derived is nil unless the inventory is Deriving.
	derived func() *derivation
}

// model is the part of an inventory that does not depend on which nodes it has.
type model struct {
	settings    Settings
	rules       *rules
	classes     catalog
	roles       memo[*role]
	prefixes    prefix
	classAdvice memo[string]
	globs       memo[[]string]
	encrypted   sopsFiles
	// idle holds resolvers between nodes.
	idle sync.Pool
}

// Open lists the nodes and classes that settings point to. Messages name files by their path in fsys.
func Open(fsys afero.Fs, settings Settings) (*Inventory, error) {
	if err := settings.validate(); err != nil {
		return nil, err
	}
	settings.recogniseKapitan(fsys)
	nodesFolder, classesFolder, err := settings.folders()
	if err != nil {
		return nil, err
	}
	var faults diag.List
	inv := &Inventory{model: &model{settings: settings}, nodesFolder: nodesFolder}
	inv.rules, err = newRules(&settings)
	faults.Add(err)
	inv.nodes, err = settings.scan(fsys, nodesFolder, "node", settings.nodeName)
	faults.Add(err)
	inv.classes, err = settings.scan(fsys, classesFolder, "class", className)
	faults.Add(err)
	if err := faults.Err(); err != nil {
		return nil, settings.grouped(err)
	}
	for _, mount := range settings.Mounts {
		if err := inv.classes.mount(fsys, mount); err != nil {
			return nil, err
		}
	}
	inv.names = slices.Sorted(maps.Keys(inv.nodes))
	return inv, nil
}

// Names returns the names of all nodes, sorted.
func (inv *Inventory) Names() []string {
	if inv.derived != nil {
		return inv.derived().all.Names()
	}
	return slices.Clone(inv.names)
}

// Sources returns the node and class files that have been read so far, in no order.
func (inv *Inventory) Sources() (sources []*diag.Source) {
	for _, files := range []catalog{inv.nodes, inv.classes} {
		for _, file := range files {
			if source := file.source.Load(); source != nil {
				sources = append(sources, source)
			}
		}
	}
	return sources
}

// Paths tells of each node's and class's file whether it has been read.
func (inv *Inventory) Paths() map[string]bool {
	paths := map[string]bool{}
	for _, files := range []catalog{inv.nodes, inv.classes} {
		for _, file := range files {
			if file.fsys != nil {
				paths[file.path] = file.source.Load() != nil
			}
		}
	}
	return paths
}

// Has reports whether there is a node of that name.
func (inv *Inventory) Has(name string) bool {
	return inv.nodes[name] != nil || inv.derived != nil && inv.derived().all.Has(name)
}

// Replacing returns key as a file writes it to replace the earlier value instead of merging with it.
func (inv *Inventory) Replacing(key string) string { return inv.settings.OverridePrefix + key }

// WithNodes returns an inventory that also has the given nodes, each as the content of a node file,
// and that shares the classes read so far. Queries see them. A node that exists already is kept.
func (inv *Inventory) WithNodes(nodes map[string]*value.Dict) *Inventory {
	wider := &Inventory{model: inv.model, nodesFolder: inv.nodesFolder, nodes: maps.Clone(inv.nodes)}
	for name, data := range nodes {
		if inv.nodes[name] == nil {
			wider.nodes[name] = inv.dataFile(name, data)
		}
	}
	wider.names = slices.Sorted(maps.Keys(wider.nodes))
	return wider
}

func (m *model) dataFile(name string, data *value.Dict) *file {
	given := &file{name: name, stem: name}
	given.once.Do(func() { given.entity = m.newEntity(name, data, diag.Pos{}, false) })
	return given
}

// Node resolves one node. The error holds all of its faults.
func (inv *Inventory) Node(name string, options NodeOptions) (*Node, error) {
	node, err := inv.resolve(name, options)
	return node, inv.settings.grouped(err)
}

// Nodes resolves the named nodes on all cores. A node with a fault is nil in the result, and the
// error holds every fault once, with the nodes that it affects.
func (inv *Inventory) Nodes(ctx context.Context, names []string, options NodeOptions) ([]*Node, error) {
	return inv.gather(ctx, names, func(i int) (*Node, error) { return inv.resolve(names[i], options) })
}

func (inv *Inventory) gather(ctx context.Context, names []string, resolve func(i int) (*Node, error)) ([]*Node, error) {
	nodes, errs := make([]*Node, len(names)), make([]error, len(names))
	inParallel(len(names), func(i int) {
		if ctx.Err() == nil {
			nodes[i], errs[i] = resolve(i)
		}
	})
	if err := ctx.Err(); err != nil {
		return make([]*Node, len(names)), err
	}
	var faults FaultSet
	for i, err := range errs {
		faults.Add(names[i], err)
	}
	return nodes, inv.settings.grouped(faults.Err())
}

// Folders returns the folders of nodes and of classes.
func (inv *Inventory) Folders() []string {
	nodes, classes, _ := inv.settings.folders() // Open has checked them
	return []string{nodes, classes}
}
