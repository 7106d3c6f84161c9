// Package ini holds the states that keep the sections and options of INI files.
package ini

import (
	"context"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/modules/ini"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return states.About(host.FileThing, []states.Definition{
		states.Define[OptionsPresent]("ini.options_present", "Sets options in an INI file, making the file and its sections."),
		states.Define[OptionsAbsent]("ini.options_absent", "Removes options from an INI file."),
		states.Define[SectionsPresent]("ini.sections_present", "Adds the sections that an INI file lacks."),
		states.Define[SectionsAbsent]("ini.sections_absent", "Removes sections from an INI file, with their options."),
	})
}

// Edited holds the arguments that name the file.
type Edited struct {
	Name file.Name `salt:"name,required" doc:"The file to edit."`
	ini.Syntax
	file.Showing
}

func (e Edited) plan(env *states.Env, edit func(ini.File) (*value.Dict, error)) (states.Plan, error) {
	f, err := e.Read(env.Env, e.Name)
	if err != nil {
		return states.Plan{}, err
	}
	changes, err := edit(f)
	if err != nil {
		return states.Plan{}, err
	}
	if changes.Len() == 0 {
		return states.Unchanged("No anomaly detected"), nil
	}
	return step.Plan("Changes would be made", "Changes take effect", f.Shown(env.Env, e.Showing, changes), step.Writing(f.Save)), nil
}

type OptionsPresent struct {
	Edited
	Sections *value.Dict `salt:"sections" doc:"Maps each section to its options and their values. Any other value is an option above the first section."`
	Strict   bool        `salt:"strict" doc:"Remove all other options and sections."`
	ini.Style
}

func (o OptionsPresent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	return o.plan(env, func(f ini.File) (*value.Dict, error) {
		return f.Update(ini.Update{Sections: o.Sections, Style: o.Style, Strict: o.Strict})
	})
}

type OptionsAbsent struct {
	Edited
	Sections *value.Dict `salt:"sections" doc:"Maps each section to a list of options. A key with any other value is an option above the first section."`
}

func (o OptionsAbsent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	return o.plan(env, func(f ini.File) (*value.Dict, error) {
		changes := value.NewDict()
		for key, item := range o.Sections.All() {
			section := value.Text(key)
			if _, err := args.Text(item); err == nil || value.IsNone(item) {
				if old := f.RemoveOption("", section); !value.IsNone(old) {
					changes.With(section, old)
				}
				continue
			}
			var names Names
			if err := names.DecodeArg(item); err != nil {
				return nil, fmt.Errorf("sections: %s: %w", section, err)
			}
			removed := value.NewDict()
			for _, name := range names {
				if old := f.RemoveOption(section, name); !value.IsNone(old) {
					changes.With(section, removed.With(name, old))
				}
			}
		}
		return changes, nil
	})
}

// Names is a list of names, or the keys of a mapping.
type Names []string

func (n *Names) DecodeArg(given value.Value) error {
	mapping, ok := given.(*value.Dict)
	if !ok {
		return args.Decode((*[]string)(n), given)
	}
	for name := range mapping.Names() {
		*n = append(*n, name)
	}
	return nil
}

type SectionsPresent struct {
	Edited
	Sections Names `salt:"sections" doc:"The names of the sections."`
}

func (s SectionsPresent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	empty := value.NewDict()
	for _, section := range s.Sections {
		empty.With(section, value.NewDict())
	}
	return s.plan(env, func(f ini.File) (*value.Dict, error) { return f.Update(ini.Update{Sections: empty}) })
}

type SectionsAbsent SectionsPresent

func (s SectionsAbsent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	return s.plan(env, func(f ini.File) (*value.Dict, error) {
		changes := value.NewDict()
		for _, section := range s.Sections {
			if options := f.RemoveSection(section); options != nil {
				changes.With(section, options)
			}
		}
		return changes, nil
	})
}
