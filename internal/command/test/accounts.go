package test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// user takes true, false, or a mapping of uid, group, groups, home and shell.
func (j *judge) user(_ context.Context, name string, want value.Value) error {
	machine := j.run.Host()
	user, err := machine.User(name)
	if _, isBool := want.(value.Bool); isBool || err != nil {
		return exists("user "+name, err, want)
	}
	groups, err := machine.Groups()
	if err != nil {
		return err
	}
	facts := value.NewDict().With("uid", value.Int(user.UID)).With("home", value.Str(user.Home)).With("shell", value.Str(user.Shell))
	facts.With("group", value.Int(user.GID))
	var memberOf []string
	for _, group := range groups {
		if group.GID == user.GID {
			facts.With("group", value.Str(group.Name))
		}
		if group.GID == user.GID || slices.Contains(group.Members, name) {
			memberOf = append(memberOf, group.Name)
		}
	}
	return j.compareAccount("user "+name, facts.With("groups", value.Strings(memberOf)), want)
}

// group takes true, false, or a mapping of gid and members.
func (j *judge) group(_ context.Context, name string, want value.Value) error {
	group, err := j.run.Host().Group(name)
	if _, isBool := want.(value.Bool); isBool || err != nil {
		return exists("group "+name, err, want)
	}
	facts := value.NewDict().With("gid", value.Int(group.GID)).With("members", value.Strings(group.Members))
	return j.compareAccount("group "+name, facts, want)
}

// exists judges the error of looking for an account.
func exists(what string, err error, want value.Value) error {
	wanted := want != value.Bool(false)
	switch {
	case errors.Is(err, fs.ErrNotExist) && wanted:
		return fmt.Errorf("there is no %s", what)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err == nil && !wanted:
		return fmt.Errorf("the %s exists, but should not", what)
	}
	return err
}

// compareAccount lets a list hold more than is expected.
func (j *judge) compareAccount(what string, facts *value.Dict, want value.Value) error {
	var fields *value.Dict
	if err := args.Decode(&fields, want); err != nil {
		return err
	}
	var faults diag.List
	for _, field := range fields.Entries() {
		name := value.Text(field.Key)
		switch got := facts.Field(name).(type) {
		case nil:
			faults.Add(diag.Errorf(field.Pos, "the %s has no property %s", what, name).Suggest(name, facts.Names()))
		case *value.List:
			var items []string
			faults.Add(diag.At(field.Pos, args.Decode(&items, field.Value)))
			for _, item := range items {
				if !value.Contains(got.Items, value.Str(item)) {
					faults.Addf(field.Pos, "the %s of the %s are %s, without %s", name, what, value.Repr(got), item)
				}
			}
		default:
			faults.Add(diag.At(field.Pos, j.differ("the "+name+" of the "+what, name, got, field.Value)))
		}
	}
	return faults.Err()
}
