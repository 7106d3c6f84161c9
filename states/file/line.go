package file

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/states"
)

type Line struct {
	Edited
	file.LineEdit
	Create bool `salt:"create" doc:"Create the file if it does not exist."`
	file.Ownership
	FileMode *host.Mode `salt:"file_mode" doc:"The file's permissions."`
}

func (l Line) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	doc, err := l.read(env, l.Create)
	if err == nil && !doc.Exists() {
		err = file.CheckParent(env.View(), doc.Path, false)
	}
	if err != nil {
		return states.Plan{}, err
	}
	revised, err := revise(doc, l.Saving(), l.Edit)
	if err == nil {
		revised.attrs, err = l.Attrs(env.View())
	}
	if err != nil {
		return states.Plan{}, err
	}
	revised.attrs.Mode = l.FileMode
	if doc.Exists() {
		revised.attrs, _ = file.Drift(doc.Info, revised.attrs)
	}
	revised.described = l.Describe(revised.attrs, value.NewDict())
	return revised.plan(env), nil
}
