package grains

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
	"gosalt/modules"
)

// Change gives a top-level grain a value, or removes it if Value is nil.
type Change struct {
	Name  string
	Value value.Value
}

// Dict returns the change as Salt reports it.
func (c Change) Dict() *value.Dict {
	return value.NewDict().With(c.Name, value.DeepCopy(value.OrNone(c.Value)))
}

func (c Change) applyTo(grains *value.Dict) {
	if c.Value == nil {
		grains.Delete(value.Str(c.Name))
	} else {
		grains.With(c.Name, value.DeepCopy(c.Value))
	}
}

// stored is the changes of this run.
type stored []Change

// Store writes changes to the file grains beside the settings, and shows them to the rest of the run.
func Store(env *minion.Env, h host.Host, changes ...Change) error {
	absolute := env.Config.Dir
	if !path.IsAbs(absolute) {
		absolute = path.Join(h.System().WorkDir, absolute)
	}
	dir, err := host.ParsePath(absolute)
	if err != nil {
		return fmt.Errorf("there is no configuration directory to keep grains in: %w", err)
	}
	file, err := h.Resolve(dir.Join("grains"))
	if err != nil {
		return err
	}
	last := minion.Remember[written](env)
	static, err := last.take(h, file)
	if err != nil {
		return err
	}
	for _, change := range changes {
		change.applyTo(static)
	}
	text, err := pyyaml.Dump(static, pyyaml.Options{AllowUnicode: true})
	if err != nil {
		return err
	}
	if err := host.MakeDirs(h, dir, host.Attrs{}); err != nil {
		return err
	}
	if err := h.PutFile(file, host.Bytes(text), host.Attrs{}); err != nil {
		return err
	}
	*last = written{text, static}
	for _, change := range changes {
		change.applyTo(env.Grains)
	}
	history := minion.Remember[stored](env)
	*history = append(*history, changes...)
	return nil
}

// Restore repeats what the run has stored on grains that were detected anew.
func Restore(env *minion.Env) {
	for _, change := range *minion.Remember[stored](env) {
		change.applyTo(env.Grains)
	}
}

// Place is a path into the grains.
type Place struct {
	Grains          *value.Dict
	Path, Delimiter string
}

// Get returns what is there, or nil.
func (p Place) Get() value.Value { return value.Lookup(p.Grains, p.Path, p.Delimiter) }

// Set returns the change that puts item there, or that removes the key if item is nil. Without force it
// refuses to replace a list or mapping, or to put one in the place of a plain value.
func (p Place) Set(item value.Value, force bool) (Change, error) {
	switch existing := p.Get(); {
	case force, value.IsNone(existing):
	case isContainer(existing):
		return Change{}, fmt.Errorf("the key '%s' exists but is a dict or a list; use force=True to overwrite it", p.Path)
	case isContainer(item):
		return Change{}, fmt.Errorf("the key '%s' exists and the given value is a dict or a list; use force=True to overwrite it", p.Path)
	}
	return p.replace(item, force)
}

func isContainer(item value.Value) bool {
	switch item.(type) {
	case *value.Dict, *value.List:
		return true
	}
	return false
}

// replace rebuilds the path from its end, and leaves the grains themselves as they are.
func (p Place) replace(item value.Value, force bool) (Change, error) {
	for {
		end := strings.LastIndex(p.Path, p.Delimiter)
		if end < 0 || p.Delimiter == "" {
			return Change{Name: p.Path, Value: item}, nil
		}
		key := p.Path[end+len(p.Delimiter):]
		p.Path = p.Path[:end]
		parent := value.NewDict()
		switch existing := p.Get().(type) {
		case nil:
		case *value.Dict:
			parent = existing.Copy()
		case *value.List:
			item = withMember(existing, key, item)
			continue
		default:
			if !force && !value.Equal(existing, value.Str(key)) {
				return Change{}, fmt.Errorf("the key '%s' holds a plain value, so it cannot hold '%s'; use force=True to overwrite it", p.Path, key)
			}
		}
		Change{Name: key, Value: item}.applyTo(parent)
		item = parent
	}
}

// withMember sets a key among the mappings of a list. An item that is the key itself becomes a mapping.
func withMember(list *value.List, key string, item value.Value) *value.List {
	list = value.DeepCopy(list)
	found := false
	for i, member := range list.Items {
		mapping, _ := member.(*value.Dict)
		if value.Equal(member, value.Str(key)) {
			mapping = value.NewDict()
		} else if mapping.Field(key) == nil {
			continue
		}
		Change{Name: key, Value: item}.applyTo(mapping)
		list.Items[i] = mapping
		found = true
		if mapping.Len() == 0 {
			list.Items[i] = nil
		}
	}
	if !found && item != nil {
		list.Append(value.NewDict().With(key, item))
	}
	return value.NewList(slices.DeleteFunc(list.Items, func(member value.Value) bool { return member == nil })...)
}

// Items returns the list that is there; a missing one is empty. With convert, a plain value is a list of one.
func (p Place) Items(convert bool) ([]value.Value, error) {
	existing := p.Get()
	list, isList := existing.(*value.List)
	switch {
	case isList:
		return slices.Clone(list.Items), nil
	case existing == nil, convert && value.IsNone(existing):
		return nil, nil
	case convert:
		return []value.Value{existing}, nil
	}
	return nil, fmt.Errorf("the grain %s is not a valid list", p.Path)
}

// SetItems returns the change that puts a list there.
func (p Place) SetItems(items []value.Value) (Change, error) {
	return p.replace(value.NewList(items...), false)
}

// Spread returns the items of a list, or else the value alone.
func Spread(given value.Value) []value.Value {
	if list, ok := given.(*value.List); ok {
		return list.Items
	}
	return []value.Value{given}
}

// Lacking returns those of Spread(given) that items lack, each once.
func Lacking(items []value.Value, given value.Value) []value.Value {
	var lacking []value.Value
	for _, item := range Spread(given) {
		if !value.Contains(items, item) && !value.Contains(lacking, item) {
			lacking = append(lacking, item)
		}
	}
	return lacking
}

// written spares each of many states the parsing of what the one before has written.
type written struct {
	text   string
	grains *value.Dict
}

func (w *written) take(view host.FileView, file host.Path) (*value.Dict, error) {
	last := *w
	*w = written{}
	if text, err := host.ReadFile(view, file); err == nil && last.grains != nil && string(text) == last.text {
		return last.grains, nil
	}
	return modules.ReadMapping(view, file)
}
