package user

import (
	"errors"
	"io/fs"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/shadow"
)

const redacted = value.Str("XXX-REDACTED-XXX")

// Login holds the arguments that concern the shadow database.
type Login struct {
	Password string      `salt:"password" doc:"The password's hash."`
	Hash     bool        `salt:"hash_password" doc:"The password is in the clear, and is hashed with SHA-512."`
	Enforce  bool        `salt:"enforce_password" default:"true" doc:"Put the password back if the user has changed it."`
	Empty    bool        `salt:"empty_password" doc:"Let the user log in without a password."`
	Locked   *bool       `salt:"password_lock" doc:"Lock the password, or unlock it."`
	Date     *shadow.Day `salt:"date" doc:"The day of the password's last change, counted from 1970."`
	Min      *int        `salt:"mindays" doc:"The days that must pass between changes of password."`
	Max      *int        `salt:"maxdays" doc:"The days that a password lasts."`
	Inactive *int        `salt:"inactdays" doc:"The days that an expired password is still accepted."`
	Warn     *int        `salt:"warndays" doc:"The days of warning before a password expires."`
	Expire   shadow.Day  `salt:"expire" doc:"The day on which the account expires, counted from 1970; -1 for never."`
}

// entry reads the user's shadow entry only if an argument needs it, since that takes root.
func (l Login) entry(view host.AccountView, name string) (host.Shadow, error) {
	if l == (Login{Hash: l.Hash, Enforce: l.Enforce}) {
		return host.Shadow{}, nil
	}
	entry, err := view.Shadow(name)
	if errors.Is(err, fs.ErrNotExist) {
		return host.Shadow{Password: shadow.Unset}, nil
	}
	return entry, err
}

// difference returns what current lacks, and adds the same to pending in Salt's words.
func (l Login) difference(current host.Shadow, pending *value.Dict) (change host.ShadowChange, err error) {
	hash, err := l.wantedHash(current.Password)
	if err != nil {
		return change, err
	}
	switch unlocked := strings.TrimPrefix(hash, "!"); {
	case l.Locked == nil:
	case *l.Locked:
		hash = "!" + unlocked
	case unlocked != "":
		hash = unlocked
	}
	onlyLock := l.Locked != nil && strings.TrimPrefix(hash, "!") == strings.TrimPrefix(current.Password, "!") && hash != ""
	switch {
	case hash == current.Password:
	case onlyLock:
		change.Locked = l.Locked
		pending.With("password_lock", value.Bool(*l.Locked))
	case l.Empty:
		change.Password = &hash
		pending.With("empty_password", value.Bool(true))
	default:
		change.Password = &hash
		pending.With("passwd", redacted)
	}
	days := func(name string, wanted *int, now int) *int { return differing(pending, name, wanted, now) }
	change.LastChange = days("date", (*int)(l.Date), current.LastChange)
	if change.Password != nil {
		change.LastChange = (*int)(l.Date) // A new password sets the date to today.
	}
	change.Min = days("mindays", l.Min, current.Min)
	change.Max = days("maxdays", l.Max, current.Max)
	change.Inactive = days("inactdays", l.Inactive, current.Inactive)
	change.Warn = days("warndays", l.Warn, current.Warn)
	if l.Expire != 0 {
		change.Expire = days("expire", (*int)(&l.Expire), current.Expire)
	}
	return change, nil
}

func (l Login) wantedHash(current string) (string, error) {
	// Red Hat's useradd writes the mark twice.
	isSet := current != shadow.Unset && current != shadow.Unset+shadow.Unset
	switch {
	case l.Empty:
		return "", nil
	case l.Password == "" || isSet && !l.Enforce:
		return current, nil
	case l.Hash:
		return shadow.Hash(l.Password, current)
	}
	return l.Password, nil
}

// differing returns wanted, and notes it as pending, if it is given and is not what there is now.
func differing(pending *value.Dict, name string, wanted *int, now int) *int {
	if wanted == nil || *wanted == now {
		return nil
	}
	pending.With(name, value.Int(*wanted))
	return wanted
}
