package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/connection"
	"gosalt/modules/kit/record"
)

// all stands for every privilege, and for every table, sequence or function of a schema.
const all = "ALL"

// Grant is some privileges of one role.
type Grant struct {
	Role        Name       `salt:"name,required" doc:"The role, or public for all roles."`
	Object      string     `salt:"object_name,required" doc:"The object. ALL is each table, sequence or function that the schema has now."`
	Type        ObjectType `salt:"object_type,required" doc:"database, schema, table, sequence, function, language, tablespace, or group for a membership."`
	Privileges  Names      `salt:"privileges" doc:"Such as SELECT, or ALL. A group has none."`
	GrantOption bool       `salt:"grant_option" doc:"Let the role pass them on. A revocation ignores it."`
	Schema      Name       `salt:"prepend" default:"public" doc:"The schema of a table, sequence or function."`
}

// Validate also gives the names their usual spelling.
func (g *Grant) Validate() error {
	if strings.EqualFold(string(g.Role), public) {
		g.Role = public
	}
	if (g.Type == "group") != (len(g.Privileges) == 0) {
		return errors.New("privileges must be given, except for a group")
	}
	known := with(g.Type.catalog().all, all)
	if g.Type == "table" {
		known = append(known, "MAINTAIN")
	}
	for i, privilege := range g.Privileges {
		privilege = strings.TrimSuffix(strings.ToUpper(privilege), " PRIVILEGES")
		if privilege == "TEMP" {
			privilege = "TEMPORARY"
		}
		if !slices.Contains(known, privilege) {
			return fmt.Errorf("a %s has no privilege %s, only %s", g.Type, privilege, strings.Join(known, ", "))
		}
		g.Privileges[i] = privilege
	}
	if slices.Contains(g.Privileges, all) {
		g.Privileges = Names{all}
	}
	return nil
}

// granted returns what the role holds on an object afterwards. An owner needs no grant.
func (g Grant) granted(on object, held map[string]bool) map[string]bool {
	if on.Owner == g.Role {
		return held
	}
	privileges := []string(g.Privileges)
	if privileges[0] == all {
		privileges = g.Type.catalog().all
	}
	after := map[string]bool{}
	maps.Copy(after, held)
	for _, privilege := range privileges {
		after[privilege] = held[privilege] || g.GrantOption
	}
	return after
}

func (g Grant) revoked(_ object, held map[string]bool) map[string]bool {
	after := maps.Clone(held)
	maps.DeleteFunc(after, func(privilege string, _ bool) bool {
		return g.Privileges[0] == all || slices.Contains(g.Privileges, privilege)
	})
	return after
}

// Grant returns nil if the role has the privileges.
func (s Server) Grant(ctx context.Context, env *minion.Env, g Grant) (*record.Adjustment, error) {
	if g.Role != public || g.Type == "group" {
		if err := s.needRoles(ctx, env, string(g.Role)); err != nil {
			return nil, err
		}
	}
	if g.Type == "group" {
		if err := s.checkMembership(ctx, env, string(g.Role), g.Object); err != nil {
			return nil, err
		}
		return s.adjustRole(ctx, env, g, "Present", func(role *Role) {
			role.Groups = with(role.Groups, g.Object)
			if g.GrantOption {
				role.Administers = with(role.Administers, g.Object)
			}
		})
	}
	return s.adjustAccess(ctx, env, g, accessChange{verb: "GRANT", tail: grantee(g.Role, g.GrantOption), outcome: "Present", after: g.granted})
}

func grantee(role Name, mayPassOn bool) string {
	if mayPassOn {
		return " TO " + identifier(role) + " WITH GRANT OPTION"
	}
	return " TO " + identifier(role)
}

// Revoke returns nil if the role has none of the privileges, or if the object does not exist.
func (s Server) Revoke(ctx context.Context, env *minion.Env, g Grant) (*record.Adjustment, error) {
	if g.Type == "group" {
		return s.adjustRole(ctx, env, g, "Absent", func(role *Role) {
			role.Groups = without(role.Groups, g.Object)
			role.Administers = without(role.Administers, g.Object)
		})
	}
	change := accessChange{verb: "REVOKE", tail: " FROM " + identifier(g.Role), outcome: "Absent", after: g.revoked}
	adjustment, err := s.adjustAccess(ctx, env, g, change)
	if errors.Is(err, fs.ErrNotExist) && !errors.Is(err, connection.ErrNoClient) {
		return nil, nil
	}
	return adjustment, err
}

func (s Server) adjustRole(
	ctx context.Context, env *minion.Env, g Grant, outcome string, change func(*Role),
) (*record.Adjustment, error) {
	old, err := s.Roles().Find(ctx, env, string(g.Role))
	if old == nil {
		return nil, err
	}
	wanted := *old
	change(&wanted)
	statements := roleStatements(g.Role, old, wanted)
	if len(statements) == 0 {
		return nil, nil
	}
	run := func(ctx context.Context, h host.Host) error {
		if err := s.transact(ctx, env, h, statements...); err != nil {
			return err
		}
		// Since version 16 the server only warns if another role has granted the membership that is to be revoked.
		now, err := s.Roles().Find(ctx, env, string(g.Role))
		if now != nil && len(without(now.Groups, wanted.Groups...)) > 0 {
			return fmt.Errorf("%s is still a member of %s; is db_user the role that has granted that?", g.Role, g.Object)
		}
		return err
	}
	return &record.Adjustment{
		Changes: value.NewDict().With(string(g.Role), value.Str(outcome)),
		Make: func(ctx context.Context, h host.Host) error {
			s.Roles().Keep(ctx, env, h, string(g.Role), &wanted)
			return s.Roles().Become(ctx, h, map[string]*Role{string(g.Role): &wanted}, run)
		},
	}, nil
}

// accessChange is what tells a grant from a revocation.
type accessChange struct {
	verb, tail, outcome string
	after               func(on object, held map[string]bool) map[string]bool
}

// holdings are what one role holds on an object, under its spelling.
func (s Server) holdings(g Grant, listed object) record.Kind[map[string]bool] {
	place := s.databasePlace()
	if g.Type == "database" || g.Type == "tablespace" {
		place = s.place()
	}
	return record.Kind[map[string]bool]{
		Name: fmt.Sprintf("privileges of %s on the PostgreSQL %s", g.Role, g.Type), Place: place,
		Get: func(context.Context, *minion.Env, string) (*map[string]bool, error) {
			return new(listed.Access[string(g.Role)]), nil
		},
	}
}

// differing returns the objects that need the change, and what the role then holds on them.
func (s Server) differing(
	ctx context.Context, env *minion.Env, g Grant, change accessChange,
) (map[string]*map[string]bool, error) {
	objects, err := s.objects(ctx, env, g)
	if err != nil {
		return nil, err
	}
	wanted := map[string]*map[string]bool{}
	for _, found := range objects {
		held, err := s.holdings(g, found).Find(ctx, env, found.Spelling)
		if err != nil {
			return nil, err
		}
		if after := change.after(found, *held); !maps.Equal(after, *held) {
			wanted[found.Spelling] = &after
		}
	}
	return wanted, nil
}

func (s Server) adjustAccess(
	ctx context.Context, env *minion.Env, g Grant, change accessChange,
) (*record.Adjustment, error) {
	wanted, err := s.differing(ctx, env, g, change)
	if len(wanted) == 0 {
		return nil, err
	}
	statement := fmt.Sprintf("%s %s ON %s %s%s", change.verb, strings.Join(g.Privileges, ", "),
		strings.ToUpper(string(g.Type)), strings.Join(slices.Sorted(maps.Keys(wanted)), ", "), change.tail)
	run := func(ctx context.Context, h host.Host) error {
		if err := s.run(ctx, env, h, "SET search_path = pg_catalog", statement); err != nil {
			return err
		}
		// The server only warns if the login lacks the right, or if another role has granted what is to be revoked.
		left, err := s.differing(ctx, env, g, change)
		if len(left) > 0 {
			return fmt.Errorf("%s had no effect; is db_user the role that grants these privileges?", statement)
		}
		return err
	}
	return &record.Adjustment{
		Changes: value.NewDict().With(string(g.Role), value.Str(change.outcome)),
		Make: func(ctx context.Context, h host.Host) error {
			holdings := s.holdings(g, object{})
			h.Keep(ctx, holdings.Thing(strings.Join(slices.Sorted(maps.Keys(wanted)), ", ")), func() (host.Reversal, error) {
				return s.reverseAccess(ctx, env, g, wanted)
			})
			return holdings.Become(ctx, h, wanted, run)
		},
	}, nil
}
