package file

import (
	"context"
	"fmt"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/modules/file"
	"gosalt/states"
)

type Comment struct {
	Edited
	file.Commenting
	IgnoreMissing bool `salt:"ignore_missing" doc:"Succeed if no line matches, commented or not."`
}

func (c Comment) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	return toggle{
		edit: c.Comment, isDone: c.IsCommented, optional: c.IgnoreMissing,
		already: "Pattern already commented", done: "Commented lines successfully",
	}.plan(env, c.Edited, c.Commenting)
}

type Uncomment struct {
	Edited
	file.Commenting
}

func (u Uncomment) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	return toggle{
		edit: u.Uncomment, isDone: u.IsActive,
		already: "Pattern already uncommented", done: "Uncommented lines successfully",
	}.plan(env, u.Edited, u.Commenting)
}

// toggle is one direction of commenting.
type toggle struct {
	edit          func(string) (string, error)
	isDone        func(string) (bool, error)
	optional      bool
	already, done string
}

func (t toggle) plan(env *states.Env, edited Edited, commenting file.Commenting) (states.Plan, error) {
	doc, err := edited.read(env, false)
	if err != nil {
		return states.Plan{}, err
	}
	revised, err := revise(doc, commenting.Saving(), t.edit)
	if err != nil {
		return states.Plan{}, err
	}
	if revised.updated != doc.Text {
		revised.pending = fmt.Sprintf("File %s is set to be updated", edited.Name)
		revised.done = t.done
		return revised.plan(env), nil
	}
	switch done, err := t.isDone(doc.Text); {
	case err != nil:
		return states.Plan{}, err
	case done:
		return states.Unchanged("%s", t.already), nil
	case t.optional:
		return states.Unchanged("Pattern not found and ignore_missing set to True"), nil
	}
	return states.Plan{}, diag.Errorf(diag.Pos{}, "%s: Pattern not found", commenting.Regex).OfKind(host.ErrNoText)
}
