// Package augeas holds the state that edits a configuration file as a tree.
package augeas

import (
	"context"
	"errors"

	"gosalt/internal/value"
	"gosalt/modules/augeas"
	"gosalt/modules/file"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Change]("augeas.change", "Edits a file with commands of Augeas."),
	}
}

type Change struct {
	Name     string          `salt:"name" doc:"Only a label."`
	Context  string          `salt:"context" doc:"The path that the commands' paths start from, such as /files/etc/hosts."`
	Changes  []augeas.Change `salt:"changes,required" doc:"Commands: set, setm, mv, ins and rm."`
	Lens     string          `salt:"lens" doc:"The lens, such as Shellvars.lns; by default the one that Augeas has for the file."`
	LoadPath []string        `salt:"load_path" doc:"Directories with further lenses."`
	file.Showing
}

func (c *Change) tree() augeas.Tree {
	return augeas.Tree{Context: c.Context, Lens: c.Lens, LoadPath: c.LoadPath}
}

func (c *Change) Validate() error {
	if len(c.Changes) == 0 {
		return errors.New("changes cannot be empty")
	}
	return c.tree().Check(c.Changes)
}

func (c *Change) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	edits, err := c.tree().Edit(ctx, env.Env, c.Changes)
	if err != nil {
		return states.Plan{}, err
	}
	if len(edits) == 0 {
		return states.Unchanged("No changes made"), nil
	}
	var diff string
	for _, edit := range edits {
		diff += value.Text(file.Saving{Showing: c.Showing}.Change(env.Env, edit.Document, edit.Updated, nil))
	}
	changes := step.Change("diff", diff)
	return step.Plan("Changes would be saved", "Changes have been saved", changes, step.Writing(edits.Save)), nil
}
