// Package group holds the functions that read and change groups.
package group

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[info]("group.info", "Returns a group's name, gid and members, or an empty mapping."),
		modules.Define[getent]("group.getent", "Returns group.info for every local group."),
		modules.Define[add]("group.add", "Adds a group."),
		modules.Define[remove]("group.delete", "Removes a group."),
		modules.Define[changeGID]("group.chgid", "Gives a group another gid."),
		modules.Define[addUser]("group.adduser", "Adds a user to a group."),
		modules.Define[removeUser]("group.deluser", "Takes a user out of a group."),
		modules.Define[members]("group.members", "Replaces a group's members."),
	}
}

// Info returns a group as group.info does.
func Info(group host.Group) *value.Dict {
	return value.NewDict().With("name", value.Str(group.Name)).With("passwd", value.Str(group.Password)).
		With("gid", value.Int(group.GID)).With("members", value.Strings(group.Members))
}

// Find returns the group with a name or a number.
func Find(view host.AccountView, nameOrID string) (host.Group, error) {
	gid, err := strconv.Atoi(nameOrID)
	if err != nil {
		return view.Group(nameOrID)
	}
	return view.GroupByID(gid)
}

// Names is a list of accounts, written as a list or as text with commas.
type Names []string

func (n *Names) DecodeArg(given value.Value) error {
	var items []string
	err := args.Decode(&items, given)
	*n = Names{}
	for name := range strings.SplitSeq(strings.Join(items, ","), ",") {
		name = strings.TrimSpace(name)
		if name != "" && !slices.Contains(*n, name) {
			*n = append(*n, name)
		}
	}
	return err
}

// Set returns the names sorted, each once.
func Set(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// Local leaves out Salt's way to work on the accounts of another root folder.
type Local struct {
	_ args.Unsupported `salt:"root"`
}

// Without returns the names that are not among others.
func Without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

// Done is the result of a function that changes an account.
func Done(err error) (value.Value, error) { return value.Bool(err == nil), err }

type subject struct {
	Name string `salt:"name,required" doc:"The group."`
	Local
}

type info struct{ subject }

func (i info) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	group, err := h.Group(i.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return value.NewDict(), nil
	}
	return Info(group), err
}

type getent struct {
	Refresh bool `salt:"refresh" doc:"Has no effect, as the answer is always fresh."`
	Local
}

func (getent) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	groups, err := h.Groups()
	list := value.NewList()
	for _, group := range groups {
		list.Append(Info(group))
	}
	return list, err
}

type add struct {
	subject
	GID       *int `salt:"gid" doc:"Its number; the next free one by default."`
	System    bool `salt:"system" doc:"Take the number from the system's range."`
	NonUnique bool `salt:"non_unique" doc:"Allow a number that another group has."`
	Libuser
}

func (a add) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return Done(h.AddGroup(ctx, host.NewGroup{Name: a.Name, GID: a.GID, System: a.System, NonUnique: a.NonUnique}))
}

type remove struct {
	subject
	Libuser
}

func (r remove) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return Done(h.RemoveGroup(ctx, r.Name))
}

type changeGID struct {
	subject
	GID       int  `salt:"gid,required" doc:"The new number."`
	NonUnique bool `salt:"non_unique" doc:"Allow a number that another group has."`
}

func (c changeGID) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return Done(h.ChangeGroup(ctx, c.Name, host.GroupChange{GID: &c.GID, NonUnique: c.NonUnique}))
}

type addUser struct {
	subject
	User string `salt:"username,required" doc:"The user who joins."`
}

func (a addUser) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return Done(h.ChangeGroup(ctx, a.Name, host.GroupChange{Add: []string{a.User}}))
}

type removeUser struct {
	subject
	User string `salt:"username,required" doc:"The user who leaves."`
}

func (r removeUser) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	if group, _ := h.Group(r.Name); !slices.Contains(group.Members, r.User) {
		return Done(nil)
	}
	return Done(h.ChangeGroup(ctx, r.Name, host.GroupChange{Remove: []string{r.User}}))
}

type members struct {
	subject
	Members Names `salt:"members_list,required" doc:"The users, separated by commas."`
}

func (m members) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return Done(h.ChangeGroup(ctx, m.Name, host.GroupChange{Members: new([]string(m.Members))}))
}
