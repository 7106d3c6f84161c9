package ini

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/file"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[getINI]("ini.get_ini", "Returns all sections and options of a file."),
		modules.Define[getSection]("ini.get_section", "Returns the options of a section."),
		modules.Define[getOption]("ini.get_option", "Returns the value of an option, or None."),
		modules.Define[setOption]("ini.set_option", "Sets options, and returns what changed."),
		modules.Define[removeOption]("ini.remove_option", "Removes an option, and returns its value."),
		modules.Define[removeSection]("ini.remove_section", "Removes a section, and returns its options."),
	}
}

type subject struct {
	Name file.Name `salt:"file_name,required" doc:"The file."`
}

// use calls act on a file, and saves what it has edited.
func (s Syntax) use(env *minion.Env, h host.Host, name file.Name, act func(File) value.Value) (value.Value, error) {
	f, err := s.Read(env.On(h), name)
	if err != nil {
		return nil, err
	}
	answer := act(f)
	if err := f.Save(h); err != nil {
		return nil, err
	}
	return answer, nil
}

type getINI struct {
	subject
	Syntax
}

func (g getINI) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return g.use(env, h, g.Name, func(f File) value.Value {
		all := f.Section("")
		for _, section := range f.sections() {
			all.With(section, f.Section(section))
		}
		return all
	})
}

type inSection struct {
	subject
	Section string `salt:"section" doc:"The section; None means the options above the first one."`
}

type getSection struct {
	inSection
	Syntax
}

func (g getSection) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return g.use(env, h, g.Name, func(f File) value.Value { return f.Section(g.Section) })
}

type removeSection getSection

func (r removeSection) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return r.use(env, h, r.Name, func(f File) value.Value {
		if options := f.RemoveSection(r.Section); options != nil {
			return f.Shown(env, file.Showing{}, options)
		}
		return value.None
	})
}

type getOption struct {
	inSection
	Option string `salt:"option,required" doc:"The option."`
	Syntax
}

func (g getOption) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return g.use(env, h, g.Name, func(f File) value.Value { return f.Option(g.Section, g.Option) })
}

type removeOption getOption

func (r removeOption) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return r.use(env, h, r.Name, func(f File) value.Value {
		removed := value.NewDict().With(r.Option, f.RemoveOption(r.Section, r.Option))
		return f.Shown(env, file.Showing{}, removed).Field(r.Option)
	})
}

type setOption struct {
	subject
	Sections *value.Dict `salt:"sections" doc:"Maps each section to its options and their values."`
	Syntax
	Style
}

func (s setOption) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	f, err := s.Read(env.On(h), s.Name)
	if err != nil {
		return nil, err
	}
	changes, err := f.Update(Update{Sections: s.Sections, Style: s.Style})
	if err != nil {
		return nil, err
	}
	if err := f.Save(h); err != nil {
		return nil, err
	}
	return f.Shown(env, file.Showing{}, changes), nil
}
