package hosts

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[listHosts]("hosts.list_hosts", "Maps each address of the hosts file to its names and comment."),
		modules.Define[getIP]("hosts.get_ip", "Returns the first address of a name, or an empty text."),
		modules.Define[getAlias]("hosts.get_alias", "Lists the names of an address."),
		modules.Define[hasPair]("hosts.has_pair", "Tells whether an address has these names."),
		modules.Define[addHost]("hosts.add_host", "Adds a name to an address."),
		modules.Define[rmHost]("hosts.rm_host", "Takes a name from an address."),
		modules.Define[setHost]("hosts.set_host", "Replaces all names of an address."),
		modules.Define[setComment]("hosts.set_comment", "Sets the comment after an address."),
	}
}

// use calls act on the table, and saves what it has edited.
func use(env *minion.Env, h host.Host, act func(Table) (value.Value, error)) (value.Value, error) {
	table, err := Read(env.On(h))
	if err != nil {
		return nil, err
	}
	answer, err := act(table)
	if err != nil {
		return nil, err
	}
	return answer, table.Save(h)
}

type listHosts struct{}

func (listHosts) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return use(env, h, func(t Table) (value.Value, error) {
		listed, comments := value.NewDict(), 0
		for _, line := range t.Lines {
			entry := line.Entry
			if text := strings.TrimSpace(line.Text); entry.Address == "" && text != "" {
				listed.With(fmt.Sprint("comment-", comments), value.NewList(value.Str(text)))
				comments++
			}
			if entry.Address == "" {
				continue
			}
			if listed.Field(entry.Address) == nil {
				listed.With(entry.Address, value.NewDict().With("aliases", value.NewList()))
			}
			described := listed.Field(entry.Address).(*value.Dict)
			for _, name := range entry.Names {
				described.Field("aliases").(*value.List).Append(value.Str(name))
			}
			if entry.Comment != "" {
				described.With("comment", value.Str(entry.Comment))
			}
		}
		return listed, nil
	})
}

type getIP struct {
	Host string `salt:"host,required" doc:"The name."`
}

func (g getIP) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return use(env, h, func(t Table) (value.Value, error) { return value.Str(append(t.Addresses(g.Host), "")[0]), nil })
}

type address struct {
	IP string `salt:"ip,required" doc:"The address."`
}

type getAlias struct{ address }

func (g getAlias) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return use(env, h, func(t Table) (value.Value, error) { return value.Strings(t.Names(g.IP)), nil })
}

type pair struct {
	address
	Names []string `salt:"alias,required" doc:"The name, or a list of names."`
}

type hasPair struct{ pair }

func (p hasPair) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return use(env, h, func(t Table) (value.Value, error) {
		known := t.Names(p.IP)
		return value.Bool(!slices.ContainsFunc(p.Names, func(name string) bool { return !slices.Contains(known, name) })), nil
	})
}

type addHost struct{ pair }

func (p addHost) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return use(env, h, func(t Table) (value.Value, error) {
		_, err := t.Add(p.IP, strings.Join(p.Names, " "))
		return value.Bool(true), err
	})
}

type rmHost struct{ pair }

func (p rmHost) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return use(env, h, func(t Table) (value.Value, error) {
		for _, name := range p.Names {
			t.Remove(p.IP, name)
		}
		return value.Bool(true), nil
	})
}

type setHost struct {
	pair
	Comment string `salt:"comment" doc:"A comment for the end of the line."`
}

func (s setHost) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return use(env, h, func(t Table) (value.Value, error) {
		return value.Bool(true), t.Set(Entry{Address: s.IP, Names: strings.Fields(strings.Join(s.Names, " ")), Comment: s.Comment})
	})
}

type setComment struct {
	address
	Comment string `salt:"comment,required" doc:"The comment."`
}

func (s setComment) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return use(env, h, func(t Table) (value.Value, error) {
		_, err := t.SetComment(s.IP, s.Comment)
		return value.Bool(t.Index(at(s.IP)) >= 0), err
	})
}
