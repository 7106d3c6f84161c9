package reclass

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/source/diskfs"
	"gosalt/internal/source/sops"
	"gosalt/internal/value"
	"gosalt/pillar/reclass/syntax"
)

// entity is what one node or class says by itself.
type entity struct {
	name     string
	includes []include
	// applications are those that the entity adds, and removals those that it takes from its classes.
	applications []string
	removals     []include
	// listings says where the applications that it adds are written.
	listings            []include
	parameters, exports *term
	environment         value.Value
	err                 error
	// warnings are those of a classified node.
	warnings []*diag.Error
	// encrypted holds the entity's file if sops has encrypted it.
	encrypted []*sops.File
}

// include is one item of an entity's classes or applications.
type include struct {
	// name is absolute, and may hold references.
	name string
	// fallback is what a relative name in an init.yml means inside that file's folder.
	fallback string
	pos      diag.Pos
}

func (m *model) load(file *file) *entity {
	file.once.Do(func() {
		data, pos, err := file.read()
		var encrypted []*sops.File
		if err == nil {
			encrypted, err = m.readSOPS(pos.Source, data)
		}
		file.entity = m.newEntity(file.name, data, pos, path.Base(file.stem) == "init")
		file.entity.encrypted = encrypted
		if err != nil {
			file.entity.err = diag.At(pos, err)
		}
	})
	return file.entity
}

func (f *file) read() (*value.Dict, diag.Pos, error) {
	whole := (&diag.Source{Name: f.path}).At(0)
	if f.irregular {
		return nil, whole, errors.New("this is neither a regular file nor a link to one")
	}
	source, err := diag.ReadSource(diskfs.Regular(f.fsys), f.path, f.path)
	if err != nil {
		return nil, whole, err
	}
	f.source.Store(source)
	data, err := ReadMapping(source)
	return data, source.At(1), err
}

// ReadMapping parses a node, a class or reclass-config.yml. An empty one gives nil.
func ReadMapping(source *diag.Source) (*value.Dict, error) {
	data, err := pyyaml.Load(source, pyyaml.Reclass)
	mapping, ok := data.(*value.Dict)
	if err == nil && !ok && !value.IsNone(data) {
		err = diag.Errorf(source.At(1), "the file must hold a mapping, not a %s", data.Type())
	}
	return mapping, err
}

func (m *model) newEntity(name string, data *value.Dict, pos diag.Pos, isInit bool) *entity {
	reader := entityReader{compiler: compiler{settings: &m.settings}, data: data, pos: pos}
	e := &entity{name: name, environment: data.Field("environment")}
	for _, class := range reader.names("classes") {
		include := include{name: absoluteName(name, class.name), pos: class.pos}
		if isInit && include.name != class.name {
			include.fallback = absoluteName(name+".init", class.name)
			if m.lacks(include.name) && m.classes[include.fallback] != nil {
				include.name = include.fallback
			}
		}
		e.includes = append(e.includes, include)
	}
	for _, application := range reader.names("applications") {
		if removed, ok := strings.CutPrefix(application.name, "~"); ok {
			removal := include{name: removed, pos: application.pos}
			e.removals = append(e.removals, removal)
			e.applications = without(e.applications, []include{removal})
		} else {
			e.applications, e.listings = append(e.applications, application.name), append(e.listings, application)
		}
	}
	e.parameters, e.exports = reader.mapping("parameters"), reader.mapping("exports")
	e.err = reader.faults.Err()
	return e
}

// lacks reports whether including a class fails in reclass. Only then may a fallback stand in, or
// a model that works today would get other classes.
func (m *model) lacks(class string) bool {
	if m.classes[class] != nil {
		return false
	}
	ignored, _ := m.rules.ignores(class)
	return !ignored
}

func without(names []string, removals []include) []string {
	for _, removal := range removals {
		names = slices.DeleteFunc(names, func(name string) bool { return name == removal.name })
	}
	return names
}

// absoluteName reads a name that starts with dots: each one drops the last part of from.
func absoluteName(from, name string) string {
	bare := strings.TrimLeft(name, ".")
	if bare == name {
		return name
	}
	parts := strings.Split(from, ".")
	kept := max(len(parts)-(len(name)-len(bare)), 0)
	return strings.Join(append(parts[:kept], bare), ".")
}

type entityReader struct {
	compiler
	data *value.Dict
	pos  diag.Pos
}

// names reads the classes or applications.
func (r *entityReader) names(section string) []include {
	entry := r.data.Entry(value.Str(section))
	list, ok := entry.Value.(*value.List)
	if mapping, isMapping := entry.Value.(*value.Dict); isMapping {
		keys, _ := value.Items(mapping)
		list = value.NewList(keys...)
	} else if !ok {
		if value.Truth(entry.Value) {
			r.faults.Addf(entry.Pos.Or(r.pos), "%s must be a list, not a %s", section, entry.Value.Type())
		}
		return nil
	}
	if len(list.Items) > MaxNames {
		r.faults.Addf(entry.Pos.Or(r.pos), "%s lists more than the limit of %d names", section, MaxNames)
		return nil
	}
	names := make([]include, 0, len(list.Items))
	for i, item := range list.Items {
		pos := list.Pos(i).Or(entry.Pos).Or(r.pos)
		if name, ok := item.(value.Str); ok {
			names = append(names, include{name: string(name), pos: pos})
		} else {
			r.faults.Addf(pos, "%s must hold names, and %s is a %s", section, value.Repr(item), item.Type())
		}
	}
	return names
}

// mapping reads the parameters or exports. It returns nil if there are none.
func (r *entityReader) mapping(section string) *term {
	entry := r.data.Entry(value.Str(section))
	mapping, ok := entry.Value.(*value.Dict)
	if !ok && !value.IsNone(entry.Value) {
		r.faults.Addf(entry.Pos.Or(r.pos), "%s must be a mapping, not a %s", section, entry.Value.Type())
	}
	if mapping.Len() == 0 {
		return nil
	}
	return r.section(mapping, entry.Pos.Or(r.pos))
}

// parseClassName returns the parts of a name with references, and nil for any other.
func parseClassName(name string, marks *syntax.Marks) (syntax.Text, error) {
	if strings.ContainsAny(name, " /") {
		return nil, fmt.Errorf("the class name %q holds a space or a slash; its parts are joined by dots", name)
	}
	if !marks.Holds(name) {
		return nil, nil
	}
	text, query, err := marks.Parse(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read the class name %s: %w", name, err)
	}
	if query != nil {
		return nil, fmt.Errorf("the class name %s is a query", name)
	}
	return text, nil
}
