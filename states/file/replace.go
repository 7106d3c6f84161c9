package file

import (
	"context"

	"gosalt/modules/file"
	"gosalt/states"
)

type Replace struct {
	Edited
	file.Replacement
	file.Saving
}

func (r Replace) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	doc, err := r.read(env, r.IgnoreIfMissing)
	if err != nil {
		return states.Plan{}, err
	}
	if !doc.Exists() {
		return states.Unchanged(noEditNeeded), nil
	}
	revised, err := revise(doc, r.Saving, r.Edit)
	if err != nil {
		return states.Plan{}, err
	}
	revised.pending = "Changes would have been made"
	return revised.plan(env), nil
}
