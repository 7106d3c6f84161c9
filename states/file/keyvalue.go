package file

import (
	"context"
	"fmt"

	"gosalt/modules/file"
	"gosalt/states"
)

// KeyValue is file.keyvalue.
type KeyValue struct {
	Edited
	file.Settings
	file.Showing
	IgnoreIfMissing bool `salt:"ignore_if_missing" doc:"Do nothing if the file does not exist."`
}

func (k KeyValue) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	doc, err := file.ReadDocument(env.View(), k.Name, k.IgnoreIfMissing)
	if err != nil || !doc.Exists() {
		return states.Unchanged("unable to open %s", k.Name), err
	}
	updated, lines := k.Edit(doc.Text)
	return revision{
		Document: doc, Saving: file.Saving{Showing: k.Showing}, updated: updated,
		pending: fmt.Sprintf("File %s is set to be changed (%d lines)", k.Name, lines),
		done:    fmt.Sprintf("Changed %d lines", lines),
	}.plan(env), nil
}
