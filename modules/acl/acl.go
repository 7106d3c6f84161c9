// Package acl reads and changes POSIX access control lists. It asks the kernel, and so needs no setfacl.
package acl

import (
	"context"
	"errors"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	accounts "gosalt/modules/file"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[getCall]("acl.getfacl", "Describes the ACLs of files."),
		modules.Define[modifyCall]("acl.modfacl", "Adds or changes an entry of files' ACLs."),
		modules.Define[deleteCall]("acl.delfacl", "Removes an entry from files' ACLs."),
		modules.Define[wipeCall]("acl.wipefacls", "Removes all entries that the mode does not show."),
	}
}

type targets struct {
	Paths     []host.Path `salt:"args,rest" doc:"The files."`
	Recursive bool        `salt:"recursive" doc:"Include all that is below them."`
	_         args.Inert  `salt:"raise_err"`
}

func (t targets) Validate() error {
	if len(t.Paths) == 0 {
		return errors.New("name at least one file or directory")
	}
	return nil
}

func (t targets) edit(h host.Host, edit Edit) (value.Value, error) {
	edit.Recurse = t.Recursive
	for _, path := range t.Paths {
		work, err := edit.Prepare(h, path)
		if err == nil {
			err = work.Write(h)
		}
		if err != nil {
			return nil, err
		}
	}
	return value.Bool(true), nil
}

type entryName struct {
	Type Type   `salt:"acl_type,required" doc:"user, group, mask or other, perhaps after default:."`
	Name string `salt:"acl_name" doc:"The user or group."`
}

type modifyCall struct {
	entryName
	Perms Perms `salt:"perms" doc:"The rights, such as rwX."`
	targets
}

func (c modifyCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return c.edit(h, Edit{Type: c.Type, Names: []string{c.Name}, Perms: &c.Perms})
}

type deleteCall struct {
	entryName
	targets
}

func (c deleteCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return c.edit(h, Edit{Type: c.Type, Names: []string{c.Name}})
}

type wipeCall struct{ targets }

func (c wipeCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return c.edit(h, Edit{Wipe: true, Always: true})
}

type getCall struct{ targets }

func (c getCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	all := value.NewDict()
	for _, path := range c.Paths {
		files, err := read(h, path, c.Recursive)
		if err != nil {
			return nil, err
		}
		for _, found := range files {
			// Templates look it up by the name that they gave, which may be a link.
			name := path.Join(strings.TrimPrefix(string(found.path), string(files[0].path)))
			all.With(string(name), found.describe(h, name))
		}
	}
	return all, nil
}

func (f file) describe(view host.View, name host.Path) *value.Dict {
	comment := value.NewDict().With("file", value.Str(name)).
		With("owner", value.Str(f.nameOf(view, subject{class: owner}))).
		With("group", value.Str(f.nameOf(view, subject{class: owningGroup})))
	described := f.describeList(view, f.access, value.NewDict().With("comment", comment))
	for i, flag := range []string{"suid", "sgid", "sticky"} {
		if f.info.Mode&(0o4000>>i) != 0 {
			described.With(flag, value.Bool(true))
		}
	}
	if len(f.defaults) > 0 {
		described.With("defaults", f.describeList(view, f.defaults, value.NewDict()))
	}
	return described
}

func (f file) describeList(view host.View, entries list, into *value.Dict) *value.Dict {
	keys := map[class]string{
		owner: "user", user: "user", owningGroup: "group", group: "group", mask: "mask", other: "other",
	}
	for _, who := range entries.subjects() {
		permissions := value.NewDict()
		for i, right := range []string{"read", "write", "execute"} {
			permissions.With(right, value.Bool(entries[who]&(4>>i) != 0))
		}
		granted := value.NewDict().With("permissions", permissions).With("octal", value.Int(entries[who]))
		items, known := into.Field(keys[who.class]).(*value.List)
		if !known {
			items = value.NewList()
			into.With(keys[who.class], items)
		}
		items.Append(value.NewDict().With(f.nameOf(view, who), granted))
	}
	return into
}

func (f file) nameOf(view host.View, who subject) string {
	switch who.class {
	case owner:
		return value.Text(accounts.UserName(view, f.info.UID))
	case user:
		return value.Text(accounts.UserName(view, int(who.id)))
	case owningGroup:
		return value.Text(accounts.GroupName(view, f.info.GID))
	case group:
		return value.Text(accounts.GroupName(view, int(who.id)))
	}
	return ""
}
