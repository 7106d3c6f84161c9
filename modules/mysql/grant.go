package mysql

import (
	"context"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
)

// Grant is some privileges of one account.
type Grant struct {
	Privileges  Privileges `salt:"grant,required" doc:"The privileges, with commas between them, such as select, update (name) or all."`
	On          string     `salt:"database,required" doc:"DATABASE.TABLE, DATABASE.* or *.*."`
	User        string     `salt:"user,required" doc:"The user."`
	Host        string     `salt:"host" default:"localhost" doc:"The hosts that it comes from."`
	GrantOption bool       `salt:"grant_option" doc:"Also the privilege to pass them on."`
	Escape      bool       `salt:"escape" default:"true" doc:"An underscore in DATABASE.* is no wildcard."`

	target target
}

func (g *Grant) Validate() error {
	var err error
	if g.target, err = parseTarget(g.On); err != nil {
		return err
	}
	for _, privilege := range g.Privileges {
		if err := g.target.check(privilege); err != nil {
			return err
		}
	}
	g.GrantOption = g.GrantOption || slices.Contains(g.Privileges, grantOption)
	g.Privileges = without(g.Privileges, grantOption, usage)
	if g.isAll() {
		g.Privileges = Privileges{allPrivileges}
	}
	return nil
}

func (g Grant) Account() AccountName { return AccountName{g.User, g.Host} }

func (g Grant) isAll() bool { return slices.Contains(g.Privileges, allPrivileges) }

// named lists the privileges one by one.
func (g Grant) named() []string {
	named := []string(g.Privileges)
	if g.isAll() {
		named = g.target.all()
	}
	if g.GrantOption {
		return union(named, []string{grantOption})
	}
	return named
}

// targets lists the spellings under which the account has privileges, or else the one for a new grant. One made
// by hand has its underscores unescaped, and Salt takes it for the same.
func (g Grant) targets(account Account) []target {
	spellings := []target{g.target}
	if g.Escape {
		spellings = slices.Compact([]target{g.target.escaped(), g.target})
	}
	isUnused := func(t target) bool { return len(account.Grants[t.String()]) == 0 }
	held := slices.DeleteFunc(slices.Clone(spellings), isUnused)
	if len(held) == 0 {
		return spellings[:1]
	}
	return held
}

// GrantOptions are those that a revocation lacks.
type GrantOptions struct {
	Require Requirement `salt:"ssl_option" doc:"What the account needs of TLS: a list of SSL, X509, CIPHER, ISSUER and SUBJECT, each with its value."`
	Exact   bool        `salt:"revoke_first" doc:"Revoke the account's other privileges on that database or table."`
}

// regrant gathers the statements that change an account's privileges, and what the account then is.
type regrant struct {
	name       AccountName
	account    Account
	statements []string
	changes    *value.Dict
}

func newRegrant(name AccountName, old Account) *regrant {
	r := &regrant{name: name, account: old, changes: value.NewDict()}
	r.account.Grants = map[string][]string{}
	maps.Copy(r.account.Grants, old.Grants)
	return r
}

func (r *regrant) revoke(on target, privileges []string) {
	if len(privileges) == 0 {
		return
	}
	r.statements = append(r.statements, "REVOKE "+spell(privileges)+" ON "+on.quoted()+" FROM "+r.name.quoted())
	r.account.Grants[on.String()] = afterRevoking(r.account.Grants[on.String()], privileges)
	r.changes.With("revoked", value.Strings(privileges))
}

// afterRevoking follows the server, which takes a privilege on a table from each of its columns too.
func afterRevoking(held, revoked []string) []string {
	return slices.DeleteFunc(without(held, revoked...), func(privilege string) bool {
		name, _, _ := strings.Cut(privilege, " (")
		return slices.Contains(revoked, name)
	})
}

func (r *regrant) grant(on target, g Grant) {
	lacking := without(g.named(), r.account.Grants[on.String()]...)
	if len(lacking) == 0 {
		return
	}
	statement := "GRANT " + usage
	if len(g.Privileges) > 0 {
		statement = "GRANT " + spell(g.Privileges)
	}
	statement += " ON " + on.quoted() + " TO " + r.name.quoted()
	if g.GrantOption {
		statement += " WITH " + grantOption
	}
	r.statements = append(r.statements, statement)
	r.account.Grants[on.String()] = union(r.account.Grants[on.String()], lacking)
	r.changes.With("granted", value.Strings(lacking))
}

func (r *regrant) adjustment(env *minion.Env, s Server) *record.Adjustment {
	if len(r.statements) == 0 {
		return nil
	}
	run := func(ctx context.Context, h host.Host) error { return s.run(ctx, env, h, r.statements...) }
	return &record.Adjustment{Changes: r.changes, Make: func(ctx context.Context, h host.Host) error {
		s.Accounts().Keep(ctx, env, h, r.name.String(), &r.account)
		return s.Accounts().Become(ctx, h, map[string]*Account{r.name.String(): &r.account}, run)
	}}
}

// Grant returns nil if the account has the privileges.
func (s Server) Grant(ctx context.Context, env *minion.Env, g Grant, o GrantOptions) (*record.Adjustment, error) {
	old, err := s.Accounts().Need(ctx, env, g.Account().String())
	if err != nil {
		return nil, err
	}
	r := newRegrant(g.Account(), *old)
	on := g.targets(*old)[0]
	if o.Exact && !g.isAll() {
		r.revoke(on, without(old.Grants[on.String()], g.named()...))
	}
	r.grant(on, g)
	if o.Require != "" && string(o.Require) != old.Require {
		r.account.Require = string(o.Require)
		r.statements = append(r.statements, "ALTER USER "+r.name.quoted()+" REQUIRE "+r.account.Require)
		r.changes.With("require", value.Str(o.Require))
	}
	return r.adjustment(env, s), nil
}

// Revoke returns nil if the account has none of the privileges, or does not exist.
func (s Server) Revoke(ctx context.Context, env *minion.Env, g Grant) (*record.Adjustment, error) {
	old, err := s.Accounts().Find(ctx, env, g.Account().String())
	if old == nil {
		return nil, err
	}
	r := newRegrant(g.Account(), *old)
	for _, on := range g.targets(*old) {
		r.revoke(on, slices.DeleteFunc(slices.Clone(old.Grants[on.String()]), func(held string) bool {
			return !slices.Contains(g.named(), held) && (!g.isAll() || held == grantOption)
		}))
	}
	return r.adjustment(env, s), nil
}
