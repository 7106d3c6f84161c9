package file

import (
	"errors"
	"io/fs"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
)

// Ownership holds the arguments that name an owner. Embed it in a state's struct.
type Ownership struct {
	User  string `salt:"user|owner" doc:"The owner, by name or number."`
	Group string `salt:"group" doc:"The group, by name or number."`
}

// Attrs looks the names up. An account that does not exist is host.Missing; a number needs no account.
func (o Ownership) Attrs(view host.AccountView) (attrs host.Attrs, err error) {
	attrs.UID, err = lookUp("User", o.User, func() (int, error) {
		user, err := view.User(o.User)
		return user.UID, err
	})
	if err != nil {
		return attrs, err
	}
	attrs.GID, err = lookUp("Group", o.Group, func() (int, error) {
		group, err := view.Group(o.Group)
		return group.GID, err
	})
	return attrs, err
}

func lookUp(kind, name string, byName func() (int, error)) (*int, error) {
	if name == "" {
		return nil, nil
	}
	if id, err := strconv.ParseUint(name, 10, 32); err == nil {
		return new(int(id)), nil
	}
	id, err := byName()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, host.Lacks(host.Thing{Kind: strings.ToLower(kind), Name: name}, "%s %s is not available", kind, name)
	}
	if err != nil {
		return nil, err
	}
	return &id, nil
}

// Drift returns those of the wanted attributes that a path lacks, for that very file. A link has no mode of its own.
func Drift(info host.Info, wanted host.Attrs) (drift host.Attrs, drifted bool) {
	if wanted.UID != nil && *wanted.UID != info.UID {
		drift.UID = wanted.UID
	}
	if wanted.GID != nil && *wanted.GID != info.GID {
		drift.GID = wanted.GID
	}
	if wanted.Mode != nil && *wanted.Mode != info.Mode && info.Kind != host.Symlink {
		drift.Mode = wanted.Mode
	}
	drifted = drift != host.Attrs{}
	drift.Only = info.ID
	return drift, drifted
}

// Describe adds the user, group and mode that attrs sets to changes, as the state wrote them.
func (o Ownership) Describe(attrs host.Attrs, changes *value.Dict) *value.Dict {
	if attrs.UID != nil {
		changes.With("user", nameOrNumber(o.User))
	}
	if attrs.GID != nil {
		changes.With("group", nameOrNumber(o.Group))
	}
	if attrs.Mode != nil {
		changes.With("mode", value.Str(attrs.Mode.String()))
	}
	return changes
}

func nameOrNumber(account string) value.Value {
	if id, err := strconv.ParseUint(account, 10, 32); err == nil {
		return value.Int(id)
	}
	return value.Str(account)
}

// UserName returns a user's name, or the number of one that has none.
func UserName(view host.AccountView, uid int) value.Value {
	if user, err := view.UserByID(uid); err == nil {
		return value.Str(user.Name)
	}
	return value.Int(uid)
}

// GroupName returns a group's name, or the number of one that has none.
func GroupName(view host.AccountView, gid int) value.Value {
	if group, err := view.GroupByID(gid); err == nil {
		return value.Str(group.Name)
	}
	return value.Int(gid)
}
