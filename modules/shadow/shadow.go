// Package shadow holds the functions that read and change passwords and their ageing.
package shadow

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/group"
)

// Unset is the hash of a user who has never had a password.
const Unset = "!"

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[info]("shadow.info", "Returns a user's password hash and its ageing."),
		modules.Define[listUsers]("shadow.list_users", "Returns the local users that have a shadow entry, sorted."),
		modules.Define[defaultHash]("shadow.default_hash", "Returns the hash of a user without a password."),
		modules.Define[generate]("shadow.gen_password", "Hashes a password as crypt(3) does."),
		modules.Define[setPassword]("shadow.set_password", "Sets a user's password hash."),
		modules.Define[deletePassword]("shadow.del_password", "Lets a user log in without a password."),
		modules.Define[lock]("shadow.lock_password", "Locks a user's password."),
		modules.Define[unlock]("shadow.unlock_password", "Unlocks a user's password."),
		modules.Define[setDate]("shadow.set_date", "Sets the day on which the password was last changed."),
		modules.Define[setExpire]("shadow.set_expire", "Sets the day on which the account expires."),
		modules.Define[setMin]("shadow.set_mindays", "Sets the days that must pass between changes of password."),
		modules.Define[setMax]("shadow.set_maxdays", "Sets the days that a password lasts."),
		modules.Define[setWarn]("shadow.set_warndays", "Sets the days of warning before a password expires."),
		modules.Define[setInactive]("shadow.set_inactdays", "Sets the days that an expired password is still accepted."),
	}
}

// Day counts days since 1970. It is written as that number or as YYYY-MM-DD.
type Day int

func (d *Day) DecodeArg(given value.Value) error {
	if date, err := time.Parse(time.DateOnly, value.Text(given)); err == nil {
		*d = Day(date.Unix() / (24 * 60 * 60))
		return nil
	}
	if args.Decode((*int)(d), given) != nil {
		return args.Mismatch("days since 1970, or YYYY-MM-DD", given)
	}
	return nil
}

// Info returns an entry as shadow.info does.
func Info(entry host.Shadow) *value.Dict {
	return value.NewDict().With("name", value.Str(entry.Name)).With("passwd", value.Str(entry.Password)).
		With("lstchg", value.Int(entry.LastChange)).With("min", value.Int(entry.Min)).With("max", value.Int(entry.Max)).
		With("warn", value.Int(entry.Warn)).With("inact", value.Int(entry.Inactive)).With("expire", value.Int(entry.Expire))
}

type subject struct {
	Name string `salt:"name,required" doc:"The user."`
	group.Local
}

type info struct{ subject }

func (i info) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	entry, err := h.Shadow(i.Name)
	if !errors.Is(err, fs.ErrNotExist) {
		return Info(entry), err
	}
	blank := value.NewDict()
	for name := range Info(entry).Names() {
		blank.With(name, value.Str(""))
	}
	return blank, nil
}

type listUsers struct{ group.Local }

func (listUsers) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	users, err := h.Users()
	var names []string
	for _, user := range users {
		if _, err := h.Shadow(user.Name); err == nil {
			names = append(names, user.Name)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	slices.Sort(names)
	return value.Strings(names), err
}

type defaultHash struct{}

func (defaultHash) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return value.Str(Unset), nil
}
