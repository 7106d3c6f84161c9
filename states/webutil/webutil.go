// Package webutil holds the states that keep the users of a web server's password file.
package webutil

import (
	"context"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
	"gosalt/modules/webutil"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[UserAbsent]("webutil.user_absent", "Removes a user from a password file."),
		states.Define[UserExists]("webutil.user_exists", "Adds a user to a password file."),
	}
}

// usersOf only names them: a simulation reads the file itself.
func usersOf(file host.Path) record.Kind[struct{}] {
	return record.Kind[struct{}]{Name: "htpasswd user", Place: string(file)}
}

type UserExists struct {
	Name     webutil.User     `salt:"name,required" doc:"The user."`
	Password webutil.Password `salt:"password,required" doc:"The password in the clear."`
	File     host.Path        `salt:"htpasswd_file,required" doc:"The password file, which is made if it is missing."`
	Options  webutil.Options  `salt:"options" doc:"The letters of htpasswd's options for the hash, such as B for bcrypt."`
	Force    bool             `salt:"force" doc:"Replace another password, and another kind of hash too."`
	Owner    string           `salt:"runas" doc:"The owner of the file, if it is new."`
	Update   bool             `salt:"update" doc:"Replace another password."`
}

func (*UserExists) Records() record.Shape { return usersOf("").Shape() }

func (u *UserExists) Owns() []host.Thing { return []host.Thing{usersOf(u.File).Thing(string(u.Name))} }

func (*UserExists) Seek(_ context.Context, env *minion.Env, user host.Thing) (bool, error) {
	passwords, err := webutil.Read(env.View(), host.Path(user.Place))
	if err != nil {
		return false, err
	}
	return passwords.Has(webutil.User(user.Name)), nil
}

func (u *UserExists) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	passwords, err := webutil.Read(env.View(), u.File)
	if err != nil {
		return states.Plan{}, err
	}
	settled, err := u.isSettled(ctx, env.View(), passwords)
	if err != nil {
		return states.Plan{}, err
	}
	if settled {
		return states.Unchanged("User already known"), nil
	}
	done := "added to"
	if passwords.Has(u.Name) {
		done = "given a new password in"
	}
	plan := change(u.Name, done, u.File, func(ctx context.Context, h host.Host) error {
		return passwords.Set(ctx, h, u.Name, u.Password, u.Options, u.Owner)
	})
	if err := passwords.CheckParent(env.View()); err != nil {
		return states.Blocked(plan.Preview, err)
	}
	return plan, nil
}

func (u *UserExists) isSettled(ctx context.Context, view host.View, passwords webutil.File) (bool, error) {
	hash, found := passwords.Hash(u.Name)
	switch {
	case !found, u.Force && !u.Options.Describes(hash):
		return false, nil
	case u.Force, u.Update:
		return passwords.Verify(ctx, view, u.Name, u.Password)
	}
	return true, nil
}

type UserAbsent struct {
	Name webutil.User `salt:"name,required" doc:"The user."`
	File host.Path    `salt:"htpasswd_file,required" doc:"The password file."`

	_ args.Inert `salt:"runas"`
}

func (u *UserAbsent) Removes(thing host.Thing) bool {
	return thing == usersOf(u.File).Thing(string(u.Name))
}

func (u *UserAbsent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	passwords, err := webutil.Read(env.View(), u.File)
	if err != nil {
		return states.Plan{}, err
	}
	if !passwords.Has(u.Name) {
		return states.Unchanged("User already not in file"), nil
	}
	remove := func(h host.Host) error { return passwords.Remove(h, u.Name) }
	return change(u.Name, "removed from", u.File, step.Writing(remove)), nil
}

func change(user webutil.User, done string, file host.Path, act step.Action) states.Plan {
	return step.Plan(
		fmt.Sprintf("User '%s' would be %s %s", user, done, file),
		fmt.Sprintf("User '%s' was %s %s", user, done, file),
		value.NewDict().With(string(user), value.Bool(true)),
		act,
	)
}

func (UserAbsent) Twin() states.Twin {
	return states.Twin{Kind: usersOf("").Name, Place: "htpasswd_file", Prunable: true}
}
