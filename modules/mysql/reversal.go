package mysql

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
)

// reversal has look print the record. holds, if set, prints what rests on it.
func (s Server) reversal(ctx context.Context, env *minion.Env, h host.Host, look, holds string, back ...string) (host.Reversal, error) {
	actions, err := host.Capture(h, func(h host.Host) error {
		return errors.Join(s.run(ctx, env, h, look), s.run(ctx, env, h, back...), s.run(ctx, env, h, holds))
	})
	if err != nil {
		return host.Reversal{}, err
	}
	reversal := host.Reversal{Look: actions[0], Back: actions[1:2]}
	if holds != "" {
		reversal.Holds = actions[2]
	}
	return reversal, nil
}

func (s Server) reverseDatabase(ctx context.Context, env *minion.Env, h host.Host, change record.Change[Database]) (host.Reversal, error) {
	name := literal(change.Name)
	look := databaseQuery + " WHERE SCHEMA_NAME = " + name
	switch old := change.Old; {
	case change.New == nil:
		return host.Reversal{Lost: host.DataIsGone}, nil
	case old == nil:
		contents := "SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = " + name +
			" UNION SELECT 1 FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA = " + name +
			" UNION SELECT 1 FROM information_schema.EVENTS WHERE EVENT_SCHEMA = " + name
		return s.reversal(ctx, env, h, look, contents, "DROP DATABASE "+identifier(change.Name))
	default:
		return s.reversal(ctx, env, h, look, "", old.statement("ALTER", change.Name))
	}
}

func (s Server) reverseAccount(ctx context.Context, env *minion.Env, h host.Host, change record.Change[Account]) (host.Reversal, error) {
	at := strings.LastIndex(change.Name, "@")
	name := AccountName{change.Name[:at], change.Name[at+1:]}
	back, err := s.backToAccount(ctx, env, name, change.Old, change.New)
	if err != nil {
		return host.Reversal{}, err
	}
	reversal, err := s.reversal(ctx, env, h, accountScript, "", back...)
	user, place := regexp.QuoteMeta(name.User), regexp.QuoteMeta(name.Host)
	reversal.Pick = "(?m)^(?:" + user + `\t` + place + "|'" + user + "'@'" + place + `')\t.*`
	return reversal, err
}

// backToAccount takes the server's own account of the user, which has all its ways to log in and its limits.
func (s Server) backToAccount(ctx context.Context, env *minion.Env, name AccountName, old, now *Account) ([]string, error) {
	if old == nil {
		return []string{"DROP USER " + name.quoted()}, nil
	}
	rows, err := s.ask(ctx, env, "/*!80017 SET print_identified_with_as_hex = ON */;\nSHOW CREATE USER "+name.quoted()+";\nSHOW GRANTS FOR "+name.quoted())
	if err != nil {
		return nil, err
	}
	statements := slices.Concat(rows...)
	if now == nil || len(statements) == 0 {
		return statements, nil
	}
	var back []string
	alter := "ALTER USER " + name.quoted()
	if now.Plugin != old.Plugin || now.Password != old.Password {
		if !strings.Contains(statements[0], " IDENTIFIED ") {
			back = append(back, alter+" IDENTIFIED BY ''")
		}
		back = append(back, "ALTER"+strings.TrimPrefix(statements[0], "CREATE"))
	}
	if now.Require != old.Require {
		back = append(back, alter+" REQUIRE "+cmp.Or(old.Require, "NONE"))
	}
	grants, err := backToGrants(name, *old, *now)
	return append(back, grants...), err
}

func backToGrants(name AccountName, old, now Account) (back []string, err error) {
	for _, key := range slices.Sorted(maps.Keys(now.Grants)) {
		on, err := parseTarget(key)
		if err != nil {
			return nil, err
		}
		added := without(now.Grants[key], old.Grants[key]...)
		lacking := without(old.Grants[key], afterRevoking(now.Grants[key], added)...)
		revoke := func(privileges string) {
			back = append(back, "REVOKE "+privileges+" ON "+on.quoted()+" FROM "+name.quoted())
		}
		// To the server, all may be more than gosalt knows of.
		if len(without(added, grantOption)) > 0 && len(without(on.all(), now.Grants[key]...)) == 0 {
			revoke(allPrivileges)
			added = without(added, on.all()...)
			lacking = old.Grants[key]
		}
		if len(added) > 0 {
			revoke(spell(added))
		}
		if len(lacking) > 0 {
			back = append(back, "GRANT "+spell(lacking)+" ON "+on.quoted()+" TO "+name.quoted())
		}
	}
	return back, nil
}
