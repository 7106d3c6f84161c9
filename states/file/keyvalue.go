package file

import (
	"context"
	"fmt"

	"gosalt/modules/file"
	"gosalt/states"
)

type KeyValue struct {
	Edited
	file.Settings
	file.Showing
	IgnoreIfMissing bool `salt:"ignore_if_missing" doc:"Do nothing if the file does not exist."`
	CreateIfMissing bool `salt:"create_if_missing" doc:"Create the file with the keys if it does not exist."`
}

func (k KeyValue) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	doc, err := k.read(env, k.IgnoreIfMissing || k.CreateIfMissing)
	switch {
	case err != nil:
		return states.Plan{}, err
	case doc.Exists():
	case !k.CreateIfMissing:
		return states.Unchanged("unable to open %s", k.Name), nil
	default:
		if err := file.CheckParent(env.View(), doc.Path, false); err != nil {
			return states.Plan{}, err
		}
		k.AppendIfNotFound = true
	}
	updated, lines := k.Edit(doc.Text)
	return revision{
		Document: doc, Saving: file.Saving{Showing: k.Showing}, updated: updated,
		pending: fmt.Sprintf("File %s is set to be changed (%d lines)", k.Name, lines),
		done:    fmt.Sprintf("Changed %d lines", lines),
	}.plan(env), nil
}
