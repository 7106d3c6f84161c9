package pillar

import (
	"context"
	"fmt"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/pillar/reclass"
)

// Source is an external pillar. It serves any number of nodes at once.
type Source interface {
	// Read returns what to merge over env.Pillar, which is the pillar so far. It may also change that.
	Read(ctx context.Context, env *minion.Env) (Pillar, error)
	// Paths returns the files and folders that its data comes from, which no node may get.
	Paths() []string
}

// Python runs the external pillars that are not gosalt's.
type Python interface {
	// Defines reports whether the tree has its own of that name, which wins over gosalt's.
	Defines(env *minion.Env, name string) bool
	Read(ctx context.Context, env *minion.Env, name string, given value.Value) (value.Value, error)
}

// external is an entry of ext_pillar other than reclass.
type external struct {
	value.Entry
	// builtin is nil for a name that gosalt lacks. Its fault counts only if the tree has none of that name.
	builtin Source
	fault   error
	// modelsAfter counts the models that ext_pillar lists later.
	modelsAfter int
}

// Add appends the entries of an item of Salt's setting ext_pillar.
func (s *Sources) Add(item *value.Dict) error {
	s.externals = slices.Clone(s.externals)
	for _, entry := range item.Entries() {
		name := value.Text(entry.Key)
		if slices.Contains(s.Config.ExcludeExtPillar, name) {
			continue
		}
		if name != "reclass" {
			builtin, fault := s.open(name, entry.Value)
			s.externals = append(s.externals, external{Entry: entry, builtin: builtin, fault: fault})
			continue
		}
		settings := reclass.DefaultSettings()
		settings.InventoryBaseURI = s.DefaultInventory
		options, _ := entry.Value.(*value.Dict)
		model, err := OpenModel(s.Fs, settings, options)
		if err != nil {
			return diag.At(entry.Pos, err)
		}
		s.Models = append(slices.Clip(s.Models), model)
		for i := range s.externals {
			s.externals[i].modelsAfter++
		}
	}
	return nil
}

// open returns one of gosalt's own sources, or nil.
func (s *Sources) open(name string, given value.Value) (Source, error) {
	var source Source
	switch name {
	case "cmd_json":
		source = &command{isJSON: true}
	case "cmd_yaml":
		source = &command{}
	case "file_tree":
		source = &fileTree{sources: s}
	case "git":
		return s.openGit(given)
	case "gpg":
		return decryption{}, nil
	case "nodegroups":
		source = &nodegroups{}
	case "stack":
		source = &stack{sources: s}
	case "vault":
		source = &vaultPillar{}
	default:
		return nil, nil
	}
	return source, args.Bind(source, argumentsOf(given))
}

func argumentsOf(given value.Value) value.Args {
	switch given := given.(type) {
	case *value.Dict:
		return value.Args{Keywords: given}
	case *value.List:
		return value.Positional(given.Items...)
	}
	return value.Positional(given)
}

// inOrder returns the models and the other sources as ext_pillar lists them. A project's own model is the first.
func (s *Sources) inOrder() []Source {
	var ordered []Source
	models := s.Models
	takeModelsBut := func(count int) {
		for ; len(models) > count; models = models[1:] {
			ordered = append(ordered, modelSource{models[0], s})
		}
	}
	for _, entry := range s.externals {
		takeModelsBut(entry.modelsAfter)
		ordered = append(ordered, entrySource{entry, s.Python})
	}
	takeModelsBut(0)
	return ordered
}

// entrySource picks who serves an entry, and names it in what goes wrong.
type entrySource struct {
	external
	python Python
}

func (e entrySource) Read(ctx context.Context, env *minion.Env) (Pillar, error) {
	read, err := e.read(ctx, env)
	for _, warning := range read.Warnings {
		warning.Pos = warning.Pos.Or(e.Pos)
	}
	return read, diag.Each(err, func(fault *diag.Error) {
		fault.Pos = fault.Pos.Or(e.Pos)
		fault.Cause = fmt.Errorf("the external pillar %s: %w", value.Text(e.Key), fault.Cause)
	})
}

func (e entrySource) read(ctx context.Context, env *minion.Env) (Pillar, error) {
	name := value.Text(e.Key)
	if e.builtin == nil || e.python.Defines(env, name) {
		data, err := e.python.Read(ctx, env, name, e.Value)
		if err != nil {
			return Pillar{}, err
		}
		return pillarOf(data)
	}
	if e.fault != nil {
		return Pillar{}, e.fault
	}
	return e.builtin.Read(ctx, env)
}

func (e entrySource) Paths() []string {
	if e.builtin == nil {
		return nil
	}
	return e.builtin.Paths()
}

func pillarOf(data value.Value) (Pillar, error) {
	mapping, ok := data.(*value.Dict)
	if !ok && !value.IsNone(data) {
		return Pillar{}, fmt.Errorf("it must give a mapping, but gave a %s", data.Type())
	}
	return Pillar{Data: mapping}, nil
}
