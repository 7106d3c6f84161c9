// Package acl holds the states of POSIX access control lists.
package acl

import (
	"context"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/acl"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Present]("acl.present", "Keeps an entry in a file's ACL."),
		states.Define[Absent]("acl.absent", "Removes an entry from a file's ACL."),
		states.Define[ListPresent]("acl.list_present", "Gives several users or groups the same entry."),
		states.Define[ListAbsent]("acl.list_absent", "Removes the entries of several users or groups."),
	}
}

// Target says which entries of which files are meant.
type Target struct {
	Name    host.Path `salt:"name,required" doc:"The file or directory."`
	Type    acl.Type  `salt:"acl_type,required" doc:"user, group, mask or other. After default: it is what new members of a directory get."`
	Recurse bool      `salt:"recurse" doc:"Include all that is below, apart from links and from files that also have a name elsewhere."`
}

// Grant is what the entries allow.
type Grant struct {
	Perms acl.Perms `salt:"perms" doc:"Letters from rwx, or an octal digit. X is x for directories and for files that someone may run."`
	Force bool      `salt:"force" doc:"Remove all other entries from a file that has to change."`
}

type Present struct {
	Target
	Account string `salt:"acl_name" doc:"The user or group. Without it, the file's own is meant."`
	Grant
}

func (p Present) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	return p.plan(env, acl.Edit{Names: []string{p.Account}, Perms: &p.Perms, Wipe: p.Force})
}

type Absent struct {
	Target
	Account string     `salt:"acl_name" doc:"The user or group."`
	_       args.Inert `salt:"perms"`
}

func (a Absent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	return a.plan(env, acl.Edit{Names: []string{a.Account}})
}

type ListPresent struct {
	Target
	Accounts []string `salt:"acl_names" doc:"The users or groups."`
	Grant
}

func (l ListPresent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	return l.plan(env, acl.Edit{Names: l.Accounts, Perms: &l.Perms, Wipe: l.Force})
}

type ListAbsent struct {
	Target
	Accounts []string `salt:"acl_names" doc:"The users or groups."`
}

func (l ListAbsent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	return l.plan(env, acl.Edit{Names: l.Accounts})
}

func (t Target) plan(env *states.Env, edit acl.Edit) (states.Plan, error) {
	edit.Type = t.Type
	edit.Recurse = t.Recurse
	work, err := edit.Prepare(env.View(), t.Name)
	if err != nil {
		return states.Plan{}, err
	}
	changed := work.Paths()
	if len(changed) == 0 {
		return states.Unchanged("Permissions are in the desired state"), nil
	}
	names := strings.Join(edit.Names, ", ")
	entry := func(perms string) *value.Dict {
		return value.NewDict().With("acl_name", value.Str(names)).With("acl_type", value.Str(t.Type.String())).
			With("perms", value.Str(perms))
	}
	changes := value.NewDict()
	done := "removed"
	if edit.Perms != nil {
		changes.With("new", entry(edit.Perms.String()))
		done = "applied"
	}
	if work.Old != "" || edit.Perms == nil {
		changes.With("old", entry(work.Old))
	}
	if t.Recurse {
		changes.With("files", value.Int(len(changed)))
	}
	subject := fmt.Sprintf("Permissions for %s:%s", t.Type, names)
	return step.Plan(subject+" will be "+done, subject+" were "+done, changes, step.Writing(work.Write)), nil
}
