package heat

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"gosalt/internal/diag"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// ImportOptions say what a model gets beyond the stack.
type ImportOptions struct {
	// Roles maps a group to the classes that it includes.
	Roles map[string][]string
	// WriteSecrets puts the hidden parameters into a class of their own, unencrypted.
	WriteSecrets bool
}

// Model is a stack as a reclass inventory.
type Model struct {
	Files []File
	// Notices say what was left out, made up, or written unencrypted.
	Notices []string
}

// File is a class or a node. Its path counts from the project.
type File struct {
	Path, Text string
	Private    bool
}

type importer struct {
	*Stack
	Model
	// class is that of the stack, and shared has the parameters that nodes get through it.
	class  string
	shared map[string]bool
	// names maps each node's name to its server.
	names   map[string]*resource
	unnamed []string
	faults  diag.List
}

// Model returns the stack's parameters as one class, a class for each group, and a node for each server.
func (s *Stack) Model(options ImportOptions) (*Model, error) {
	name := cmp.Or(s.Name, strings.TrimSuffix(filepath.Base(s.Template), filepath.Ext(s.Template)))
	m := &importer{Stack: s, class: "heat." + word(name), shared: map[string]bool{}, names: map[string]*resource{}}
	m.addStack(options.WriteSecrets)
	groups := map[string][]*resource{}
	for _, server := range s.servers() {
		groups[groupOf(server)] = append(groups[groupOf(server)], server)
	}
	for _, group := range slices.Sorted(maps.Keys(options.Roles)) {
		if groups[group] == nil {
			m.faults.Addf(diag.Pos{}, "the stack has no servers in a group %s; its groups are: %s", group, strings.Join(slices.Sorted(maps.Keys(groups)), ", "))
		}
	}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		m.addGroup(group, groups[group], options.Roles[group])
	}
	if len(m.unnamed) > 0 {
		m.Notices = append(m.Notices, "only the cloud knows these servers' names, so their nodes are named after their places in the stack "+
			"(--stack-name gives OS::stack_name a value): "+strings.Join(m.unnamed, ", "))
	}
	return &m.Model, m.faults.Err()
}

// word makes a text fit for one level of a class's name.
func word(text string) string {
	return strings.Map(func(char rune) rune {
		if unicode.IsLetter(char) || unicode.IsDigit(char) || char == '-' {
			return char
		}
		return '_'
	}, text)
}

// groupOf names a server's group after the resources around it.
func groupOf(server *resource) string {
	group := server.group
	if parent := server.scope.parent; parent != nil && len(parent.servers) == 1 {
		group = parent.group
	}
	group = word(group)
	if group == "init" || group == "secrets" {
		return group + "_servers"
	}
	return group
}

// document is a class or a node in the making.
type document struct {
	comment string
	classes []string
	params  *value.Dict
	leftOut []string
}

func (m *importer) add(path string, d document) *File {
	data := value.NewDict()
	if len(d.classes) > 0 {
		data.With("classes", value.Strings(d.classes))
	}
	data.With("parameters", value.NewDict().With("_param", d.params))
	text, err := pyyaml.Dump(data, pyyaml.Options{KeepOrder: true, AllowUnicode: true, Width: -1})
	m.faults.Add(err)
	if len(d.leftOut) > 0 {
		d.comment += "\nLeft out, as hidden or known only in the cloud: " + strings.Join(d.leftOut, ", ")
	}
	comment := strings.ReplaceAll(diag.Printable(d.comment), "\n", "\n# ")
	m.Files = append(m.Files, File{Path: path, Text: "# " + comment + "\n" + text})
	return &m.Files[len(m.Files)-1]
}

func (m *importer) classPath(name string) string {
	return filepath.Join("classes", strings.ReplaceAll(m.class, ".", "/"), name+".yml")
}

func (m *importer) addStack(writeSecrets bool) {
	stack := document{comment: "The parameters of " + filepath.Base(m.Template) + ". Nodes list this class last, so it overrides their roles.", params: value.NewDict()}
	secrets := document{comment: "Hidden parameters, not encrypted. Encrypt them before you commit this file.", params: value.NewDict()}
	for _, p := range m.root.template.parameters {
		v := m.root.bindings[p.name].value
		switch {
		case !isOpaque(v):
			m.shared[p.name] = m.putOpen(stack.params, p.name, v)
		case writeSecrets:
			m.shared[p.name] = m.put(secrets.params, p.name, reveal(v))
		default:
			stack.leftOut = append(stack.leftOut, p.name)
		}
	}
	if len(stack.leftOut) > 0 {
		m.Notices = append(m.Notices, "hidden parameters were left out (add them encrypted, or use --write-secrets): "+strings.Join(stack.leftOut, ", "))
	}
	if secrets.params.Len() > 0 {
		stack.classes = []string{m.class + ".secrets"}
		m.add(m.classPath("secrets"), secrets).Private = true
		m.Notices = append(m.Notices, fmt.Sprintf("%s holds hidden parameters in the clear: %s", m.classPath("secrets"), strings.Join(slices.Collect(secrets.params.Names()), ", ")))
	}
	m.add(m.classPath("init"), stack)
}

// put sets a parameter so that reclass reads back the same value, and reports whether that could be done.
func (m *importer) put(params *value.Dict, name string, v value.Value) bool {
	escape, exact := strings.NewReplacer("${", `\${`, "$[", `\$[`), true
	v = mapLeaves(v, func(leaf value.Value) value.Value {
		text, ok := leaf.(value.Str)
		if !ok {
			return leaf
		}
		// In a text with marks, reclass expands tabs, and has no way to put a backslash before a mark.
		escaped := escape.Replace(string(text))
		hasAny := func(parts ...string) bool {
			return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(string(text), part) })
		}
		exact = exact && !hasAny("$<_param:") && (escaped == string(text) || !hasAny("\t", `\${`, `\$[`, `\\}`, `\\]`))
		return value.Str(escaped)
	})
	if !exact {
		m.notice(name + " was left out, because reclass cannot hold its text unchanged")
		return false
	}
	params.With(name, v)
	return true
}

// putOpen is put for a parameter that is not hidden, but may hold a hidden value or a key such as password.
func (m *importer) putOpen(params *value.Dict, name string, v value.Value) bool {
	written := m.put(params, name, v)
	if written && !value.Equal(m.secrets.Value(v), v) {
		m.notice(name + " is not hidden, so it was written in the clear, but it seems to hold a secret")
	}
	return written
}

func (m *importer) notice(text string) {
	if !slices.Contains(m.Notices, text) {
		m.Notices = append(m.Notices, text)
	}
}

// ownParameters returns those of a server's template that the stack's class does not supply.
func (m *importer) ownParameters(server *resource) (params *value.Dict, leftOut []string) {
	params = value.NewDict()
	if server.scope.parent == nil {
		return params, nil
	}
	for _, p := range server.scope.template.parameters {
		b := server.scope.bindings[p.name]
		switch {
		case m.root.bindings[p.name] != nil && (b.alias == p.name || b.defaulted):
		case m.shared[b.alias]:
			params.With(p.name, value.Str("${_param:"+b.alias+"}"))
		case holdsOpaque(b.value):
			leftOut = append(leftOut, p.name)
			if p.hidden && b.alias == "" {
				m.notice("the hidden parameter " + p.name + " of " + server.scope.template.name + " was left out")
			}
		default:
			m.putOpen(params, p.name, b.value)
		}
	}
	return params, leftOut
}

func (m *importer) addGroup(name string, servers []*resource, roles []string) {
	group := document{comment: "The servers of " + name + ". List their roles under classes.", classes: roles}
	own := make([]*value.Dict, len(servers))
	for i, server := range servers {
		own[i], group.leftOut = m.ownParameters(server)
	}
	group.params = value.NewDict()
	for key, v := range own[0].All() {
		differs := func(params *value.Dict) bool { return params.Get(key) == nil || !value.Equal(params.Get(key), v) }
		// The stack's class comes after the group's, so only a node can override it.
		if !m.shared[value.Text(key)] && !slices.ContainsFunc(own, differs) {
			group.params.Set(key, v)
		}
	}
	m.add(m.classPath(name), group)
	for i, server := range servers {
		node := document{comment: "The server " + server.path + ".", classes: []string{m.class + "." + name, m.class}}
		nodeName := m.nodeName(server)
		node.params = value.NewDict().With("heat_node_number", value.Int(len(m.names)))
		for key, v := range own[i].All() {
			if name := value.Text(key); m.shared[name] && m.isCollection(name) {
				node.params.With("~"+name, v) // replaces, where reclass would merge
			} else if group.params.Get(key) == nil {
				node.params.Set(key, v)
			}
		}
		m.add(filepath.Join("nodes", nodeName+".yml"), node)
	}
}

func (m *importer) isCollection(name string) bool {
	kind := m.root.bindings[name].kind
	return kind == typeJSON || kind == typeList
}

func (m *importer) nodeName(server *resource) string {
	given := field(server.properties, "name")
	name := value.Text(given.Value)
	if name == "" || isOpaque(given.Value) {
		name = word(strings.ReplaceAll(server.path, "/", "-"))
		m.unnamed = append(m.unnamed, name)
	}
	switch other := m.names[name]; {
	case other != nil:
		m.faults.Addf(given.Pos.Or(server.pos), "%s and %s are both named %s, but each node needs its own name", other.path, server.path, name)
	case strings.HasPrefix(name, ".") || strings.ContainsFunc(name, func(char rune) bool { return char == '/' || unicode.IsControl(char) }):
		m.faults.Addf(given.Pos, "%q cannot be the name of a node's file", name)
	}
	m.names[name] = server
	return name
}
