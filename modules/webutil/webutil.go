// Package webutil keeps the users of a web server's password file. htpasswd makes the hashes; the file is
// edited here, since htpasswd rewrites it in place.
package webutil

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	const adds = "Adds a user to a password file, or sets the password."
	const removes = "Removes a user from a password file."
	return []modules.Definition{
		modules.Define[addCall]("apache.useradd", adds),
		modules.Define[removeCall]("apache.userdel", removes),
		modules.Define[addCall]("htpasswd.useradd", "The old name of webutil.useradd."),
		modules.Define[removeCall]("htpasswd.userdel", "The old name of webutil.userdel."),
		modules.Define[addCall]("webutil.useradd", adds),
		modules.Define[removeCall]("webutil.userdel", removes),
		modules.Define[verifyCall]("webutil.verify", "Tells whether a user of a password file has a password."),
	}
}

type login struct {
	File     host.Path `salt:"pwfile,required" doc:"The password file."`
	User     User      `salt:"user,required" doc:"The user."`
	Password Password  `salt:"password,required" doc:"The password in the clear."`
	Options  Options   `salt:"opts" doc:"The letters of htpasswd's options for the hash, such as B for bcrypt."`
	Owner    string    `salt:"runas" doc:"The owner of the file, if it is new."`
}

type addCall struct{ login }

func (c addCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	passwords, err := Read(h, c.File)
	if err != nil {
		return nil, err
	}
	if err := passwords.Set(ctx, h, c.User, c.Password, c.Options, c.Owner); err != nil {
		return nil, err
	}
	if passwords.Has(c.User) {
		return outcome("Updating password for user " + string(c.User)), nil
	}
	return outcome("Adding password for user " + string(c.User)), nil
}

// outcome is what Salt passes on from htpasswd.
func outcome(message string) value.Value {
	return value.NewDict().
		With("retcode", value.Int(0)).
		With("stdout", value.Str("")).
		With("stderr", value.Str(message))
}

type verifyCall struct{ login }

func (c verifyCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	passwords, err := Read(h, c.File)
	if err != nil {
		return nil, err
	}
	matches, err := passwords.Verify(ctx, h, c.User, c.Password)
	if err != nil {
		return nil, err
	}
	return value.Bool(matches), nil
}

type removeCall struct {
	File       host.Path `salt:"pwfile,required" doc:"The password file."`
	User       User      `salt:"user,required" doc:"The user."`
	Owner      string    `salt:"runas" doc:"Changes nothing: the file keeps its owner."`
	AllResults bool      `salt:"all_results" doc:"Return retcode, stdout and stderr in place of the lines of the message."`
}

func (c removeCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	passwords, err := Read(h, c.File)
	if err != nil {
		return nil, err
	}
	message := "User " + string(c.User) + " not found"
	if passwords.Has(c.User) {
		message = "Deleting password for user " + string(c.User)
		if err := passwords.Remove(h, c.User); err != nil {
			return nil, err
		}
	}
	if c.AllResults {
		return outcome(message), nil
	}
	return value.NewList(value.Str(message)), nil
}
