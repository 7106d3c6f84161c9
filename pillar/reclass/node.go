package reclass

import (
	"cmp"
	"slices"

	"gosalt/internal/diag"
	"gosalt/internal/source/sops"
	"gosalt/internal/value"
)

// NodeOptions vary how a node is resolved. The zero value is what reclass does.
type NodeOptions struct {
	// From names the node whose file stands in for this one's, which then need not exist.
	From string
	// Data is the content of the node's file, which then need not exist.
	Data *value.Dict
	// Overrides are parameters merged after the node's own, as if its file said so: references
	// follow them, and they may hold references and prefixed keys.
	Overrides *value.Dict
	// Input is parameters merged before the node's classes: Salt's pillar so far.
	Input *value.Dict
	// Environment replaces the one that the node's file names.
	Environment string
}

// Node is a resolved node. Its values and slices are shared with other nodes and with the
// inventory: change only a value.DeepCopy, and give templates only that.
type Node struct {
	Name string
	// File is the node's file, or "" if it was given as data.
	File                  string
	Classes, Applications []string
	Environment           string
	// Parameters and Exports keep the order of keys, and Entry.Pos is the winning definition.
	Parameters, Exports *value.Dict
	// SOPSFiles are those among the node's classes and its own file. Their values are still encrypted.
	SOPSFiles []*sops.File

	// environment keeps the type that the file gave it.
	environment value.Value
	// listings holds those of the node's classes, and its own.
	listings [2][]include
	settings *Settings
	// sharesLittle marks a node whose own values take more memory than its whole text would.
	sharesLittle bool
	// packed is the compressed text of a node that Printer.Resolve has stripped of its values.
	packed      []byte
	skipped     []*diag.Error
	overwritten []overwritten
}

// Pillar returns what reclass's Salt adapter does: the parameters, and the rest under __reclass__.
// Below its top level it is shared, like Parameters.
func (n *Node) Pillar() *value.Dict {
	return n.Parameters.Copy().With("__reclass__", value.NewDict().
		With("nodename", value.Str(n.Name)).
		With("applications", value.Strings(n.Applications)).
		With("classes", value.Strings(n.Classes)).
		With("environment", n.environment))
}

// ListedAt returns where an application was last added to the node.
func (n *Node) ListedAt(application string) (pos diag.Pos) {
	for _, listings := range n.listings {
		for _, listing := range listings {
			if listing.name == application {
				pos = listing.pos
			}
		}
	}
	return pos
}

// Warnings returns the missing classes and references that the settings let pass, or nil.
func (n *Node) Warnings() error {
	warnings := slices.Clone(n.skipped)
	for _, missing := range n.overwritten {
		warnings = append(warnings, diag.Errorf(missing.layer.pos, "cannot resolve %s in %s, which a later value replaces",
			n.settings.spell(missing.key), missing.layer.path(n.settings.Marks.Delimiter)))
	}
	return distinct(warnings)
}

// subject is a node before its classes are merged.
type subject struct {
	*entity
	name, file, stem string
	environment      value.Value
	// mapped are the classes that class mappings give it.
	mapped []include
	// automatic are the parameters that come before its own classes, and overrides those after its file.
	automatic, overrides *term
	hasInput             bool
	// varied marks a node that is not as the inventory has it.
	varied bool
}

func (inv *Inventory) nodeFile(name string, options NodeOptions) (*file, error) {
	if options.Data != nil {
		return inv.dataFile(name, options.Data), nil
	}
	name = cmp.Or(options.From, name)
	if file := inv.nodes[name]; file != nil {
		return file, nil
	}
	if inv.derived != nil {
		if file, err := inv.derived().file(name, options.Overrides); file != nil || err != nil {
			return file, err
		}
	}
	return nil, diag.Errorf(diag.Pos{}, "cannot find the node %s in %s", name, inv.nodesFolder).
		Suggest(name, slices.Values(inv.Names()))
}

// subject reads a node. It is nil only if there is no such node; the faults of its file stay in its entity.
func (inv *Inventory) subject(name string, options NodeOptions) (*subject, error) {
	file, err := inv.nodeFile(name, options)
	if err != nil {
		return nil, err
	}
	node := &subject{
		entity: inv.load(file), name: name, file: file.path, stem: file.stem,
		hasInput: options.Input.Len() > 0, varied: options != NodeOptions{},
	}
	switch node.environment = node.entity.environment; {
	case options.Environment != "":
		node.environment = value.Str(options.Environment)
	case value.IsNone(node.environment):
		node.environment = value.Str(inv.settings.DefaultEnvironment)
	}
	given := compiler{settings: &inv.settings}
	given.faults.Add(node.err)
	if inv.settings.ClassMappingsMatchPath {
		name = file.stem
	}
	node.mapped, err = inv.rules.classesFor(name)
	given.faults.Add(err)
	automatic := inv.settings.automatic(node, inv.settings.kapitan)
	node.automatic = mergeMappings(present(given.section(options.Input, diag.Pos{}), automatic, inv.scalars(node)))
	node.overrides = given.section(options.Overrides, diag.Pos{})
	return node, given.faults.Err()
}

// scalars returns the branch of the node's parameters that is also merged before its classes.
func (m *model) scalars(node *subject) *term {
	key := m.settings.ScalarParameters
	if key == "" {
		return nil
	}
	if node.parameters != nil && node.parameters.child(key) != nil {
		return node.parameters.derive(mappingTerm, []*term{node.parameters.child(key)})
	}
	return (&compiler{settings: &m.settings}).section(value.NewDict().With(key, value.NewDict()), diag.Pos{})
}

func present(mappings ...*term) []*term {
	return slices.DeleteFunc(mappings, func(t *term) bool { return t == nil || len(t.items) == 0 })
}

// merged is a node with its classes merged, and its references not yet resolved.
type merged struct {
	*subject
	role                *role
	parameters, exports *term
}

// merge returns all faults of the node's file and of its classes; with any, only the subject is set.
func (inv *Inventory) merge(name string, options NodeOptions) (merged, error) {
	node, err := inv.subject(name, options)
	if node == nil {
		return merged{}, err
	}
	role := inv.roleOf(node)
	if err != nil || role.err != nil {
		return merged{subject: node}, distinct(slices.Concat(diag.Split(err), diag.Split(role.err)))
	}
	return merged{
		subject:    node,
		role:       role,
		parameters: mergeMappings(present(role.mapped.parameters, node.automatic, role.listed.parameters, node.parameters, node.overrides)),
		exports:    mergeMappings(present(role.mapped.exports, role.listed.exports, node.exports)),
	}, nil
}

// resolver returns a resolver for a node, on the tables of an earlier one if there is any.
func (m *model) resolver(node merged, answer func(*resolver, *term) *term) (r *resolver, release func()) {
	r, ok := m.idle.Get().(*resolver)
	if !ok {
		r = &resolver{shapes: map[*term]shapeMemo{}, values: map[*term]valueMemo{}}
	}
	*r = resolver{
		settings: &m.settings, node: node.subject, root: node.parameters, answer: answer,
		shapes: r.shapes, values: r.values, active: r.active, members: r.members,
	}
	return r, func() {
		clear(r.shapes)
		clear(r.values)
		m.idle.Put(r)
	}
}

func (inv *Inventory) resolve(name string, options NodeOptions) (*Node, error) {
	node, err := inv.merge(name, options)
	if err != nil {
		return nil, err
	}
	r, release := inv.resolver(node, inv.answerer(node))
	defer release()
	whole := r.sharedValue(node.parameters, node.role.listed.nearestExample())
	parameters, _ := whole.value.(*value.Dict)
	exports, _ := r.sharedValue(node.exports, nil).value.(*value.Dict)
	if len(r.faults) > 0 {
		return nil, distinct(r.faults)
	}
	node.role.listed.offerExample(parameters)
	applications, inVain := inv.applicationsOf(node)
	return &Node{
		Name: name, File: node.file,
		Classes: slices.Clip(node.role.classes), Applications: applications,
		Environment: value.Text(node.environment), environment: node.environment,
		Parameters: parameters, Exports: exports, sharesLittle: r.unshared > int(whole.size),
		listings: [2][]include{node.role.listings, node.listings},
		settings: &inv.settings, skipped: slices.Concat(node.warnings, node.role.warnings, inVain),
		overwritten: r.overwritten, SOPSFiles: slices.Concat(node.role.encrypted, node.encrypted),
	}, nil
}
