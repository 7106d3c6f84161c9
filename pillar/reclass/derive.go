package reclass

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"gosalt/internal/value"
	"gosalt/pillar/reclass/storage"
)

// derivation is what the config nodes of an inventory say about its other nodes.
type derivation struct {
	// all has the nodes with files and those that are listed.
	all     *Inventory
	configs []*configNode
	err     error
	// unreadable are the nodes whose file or classes are too faulty to tell whether they list others.
	unreadable []string
}

// configNode is a node whose parameters list or classify others.
type configNode struct {
	name string
	// storage holds the keys of reclass:storage that derive nodes, and facts what class_mapping may ask.
	storage, facts *value.Dict
	err            error
}

// Deriving returns an inventory that also has the nodes that any node lists in reclass:storage:node, and
// that answers for a name which reclass:storage:class_mapping gives a class. A node's file wins over both.
// The search starts only when all names are needed, or one that has no file.
func (inv *Inventory) Deriving() *Inventory {
	return &Inventory{model: inv.model, nodesFolder: inv.nodesFolder, nodes: inv.nodes, names: inv.names, derived: sync.OnceValue(inv.derive)}
}

// FileNames returns the names of the nodes that need no deriving, sorted.
func (inv *Inventory) FileNames() []string { return slices.Clone(inv.names) }

// DerivationFaults says why nodes may be missing from Names.
func (inv *Inventory) DerivationFaults() error {
	if inv.derived == nil {
		return nil
	}
	return inv.derived().err
}

// Unreadable returns the nodes that are too faulty to tell whether they list others.
func (inv *Inventory) Unreadable() []string {
	if inv.derived == nil {
		return nil
	}
	return inv.derived().unreadable
}

func (inv *Inventory) derive() *derivation {
	configs, readable := make([]*configNode, len(inv.names)), make([]bool, len(inv.names))
	inParallel(len(configs), func(i int) { configs[i], readable[i] = inv.configNode(inv.names[i]) })
	result := &derivation{all: inv, configs: slices.DeleteFunc(configs, func(config *configNode) bool { return config == nil })}
	for i, name := range inv.names {
		if !readable[i] {
			result.unreadable = append(result.unreadable, name)
		}
	}
	var faults FaultSet
	for _, config := range result.configs {
		nodes, err := storage.Nodes(config.storage)
		faults.Add(config.name, cmp.Or(config.err, err))
		result.all = result.all.WithNodes(nodes)
	}
	result.err = faults.Err()
	return result
}

// configNode resolves no more than deriving needs, and returns nil for an ordinary node.
func (inv *Inventory) configNode(name string) (config *configNode, readable bool) {
	subject, err := inv.subject(name, NodeOptions{})
	if err != nil {
		return nil, false
	}
	role := inv.roleOf(subject)
	if role.err != nil || peek(present(role.mapped.parameters, role.listed.parameters, subject.parameters), []string{"reclass", "storage"}) == nil {
		return nil, role.err == nil
	}
	node, _ := inv.merge(name, NodeOptions{})
	r, release := inv.resolver(node, inv.answerer(node))
	defer release()
	copyInto := func(into *value.Dict, key string, path ...string) {
		if target, _ := r.lookup(r.root, nil, path); target != nil && into.Field(key) == nil {
			into.With(key, value.OrNone(r.value(target, nil).value))
		}
	}
	config = &configNode{name: name, storage: value.NewDict(), facts: value.NewDict()}
	for _, key := range []string{"node", "class_mapping", "repeat_count_replace_symbol"} {
		copyInto(config.storage, key, "reclass", "storage", key)
	}
	if config.storage.Field("class_mapping") != nil {
		copyInto(config.facts, "node_domain", "_param", "cluster_domain")
		copyInto(config.facts, "node_cluster", "_param", "cluster_name")
		copyInto(config.facts, "node_os", "_param", "linux_system_codename")
		copyInto(config.facts, "node_master_ip", "_param", "reclass_config_master")
	}
	config.err = distinct(r.faults)
	return config, true
}

func (c *configNode) domain() string {
	_, own, _ := strings.Cut(c.name, ".")
	return cmp.Or(own, value.Text(c.facts.Field("node_domain")))
}

// Classified returns the full names under which class_mapping knows a full or short name.
func (inv *Inventory) Classified(name string) ([]string, error) {
	if inv.derived == nil {
		return nil, nil
	}
	var names []string
	for _, config := range inv.derived().configs {
		full := name
		if !strings.Contains(name, ".") && config.domain() != "" {
			full += "." + config.domain()
		}
		node, err := config.classify(full)
		if err != nil {
			return nil, err
		}
		if node.File != nil {
			names = append(names, full)
		}
	}
	return names, nil
}

func (c *configNode) classify(name string) (storage.Classified, error) {
	if _, domain, _ := strings.Cut(name, "."); domain != c.domain() && domain != value.Text(c.facts.Field("node_domain")) {
		return storage.Classified{}, nil
	}
	return storage.Classify(c.storage, name, c.facts.Field)
}

// file returns a listed or classified node, or nil.
func (d *derivation) file(name string, overrides *value.Dict) (*file, error) {
	if listed := d.all.nodes[name]; listed != nil {
		return listed, nil
	}
	for _, config := range d.configs {
		node, err := config.classify(name)
		if err != nil {
			return nil, err
		}
		if node.File == nil {
			continue
		}
		given, _ := overrides.Field("_param").(*value.Dict)
		file := d.all.dataFile(name, node.File)
		for _, param := range slices.Sorted(maps.Keys(node.Unknown)) {
			if given.Field(param) == nil {
				file.entity.warnings = append(file.entity.warnings, node.Unknown[param])
			}
		}
		return file, nil
	}
	return nil, d.err
}
