package postgres

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
)

// Role is a user or a group.
type Role struct {
	Login       bool `json:"login"`
	Superuser   bool `json:"superuser"`
	CreateDB    bool `json:"createdb"`
	CreateRoles bool `json:"createroles"`
	Replication bool `json:"replication"`
	NoInherit   bool `json:"noinherit"`
	// Password is the hash, or asterisks for a login that may not read it.
	Password string `json:"password,omitempty"`
	// ValidUntil is in the server's time zone, and empty for ever.
	ValidUntil string   `json:"valid_until,omitempty"`
	Groups     []string `json:"groups,omitempty"`
	// Administers are the groups to which it may add members.
	Administers []string `json:"administers,omitempty"`
}

const (
	// pg_roles is pg_authid without the passwords, which a hosted server shows to nobody.
	chooseRoles = `SELECT CASE WHEN has_table_privilege('pg_authid', 'SELECT')
		THEN 'pg_authid' ELSE 'pg_roles' END AS roles \gset` + "\n"
	timeFormat = `'YYYY-MM-DD HH24:MI:SS'`
	roleQuery  = `SELECT rolname AS name, nullif(rolcanlogin, false) AS login, nullif(rolsuper, false) AS superuser,
		nullif(rolcreatedb, false) AS createdb, nullif(rolcreaterole, false) AS createroles,
		nullif(rolreplication, false) AS replication, nullif(NOT rolinherit, false) AS noinherit,
		rolpassword AS password, to_char(rolvaliduntil, ` + timeFormat + `) AS valid_until, groups, administers
		FROM :roles a LEFT JOIN (SELECT member, array_agg(DISTINCT pg_get_userbyid(roleid)) AS groups,
			array_agg(DISTINCT pg_get_userbyid(roleid)) FILTER (WHERE admin_option) AS administers
			FROM pg_auth_members GROUP BY member) m ON member = a.oid`
)

func (s Server) Roles() record.Kind[Role] {
	stock := map[string]Role{
		superuser: {Login: true, Superuser: true, CreateDB: true, CreateRoles: true, Replication: true},
	}
	if s.User != "" && s.User != superuser {
		stock[s.User] = Role{Login: true} // or nothing could be asked at all
	}
	for name := range strings.FieldsSeq(`checkpoint create_subscription database_owner execute_server_program maintain
		monitor read_all_data read_all_settings read_all_stats read_server_files signal_backend stat_scan_tables
		use_reserved_connections write_all_data write_server_files`) {
		stock["pg_"+name] = Role{}
	}
	return record.Kind[Role]{
		Name: "PostgreSQL role", Place: s.place(), Via: s.via(), Stock: stock, Reverse: s.reverseRole, Prunable: true,
		List: func(ctx context.Context, env *minion.Env) (map[string]Role, error) {
			answer, err := s.askCluster(ctx, env, chooseRoles+asJSON(roleQuery))
			if err != nil {
				return nil, err
			}
			return fromJSON[Role](answer)
		},
	}
}

// needRoles skips an empty name.
func (s Server) needRoles(ctx context.Context, env *minion.Env, names ...string) error {
	for _, name := range names {
		if name == "" {
			continue
		}
		if _, err := s.Roles().Need(ctx, env, name); err != nil {
			return err
		}
	}
	return nil
}

// Flag is a boolean that may also be enabled or disabled, as salt-formula-postgresql writes it.
type Flag bool

func (f *Flag) DecodeArg(given value.Value) error {
	if given == value.Str("enabled") || given == value.Str("disabled") {
		*f = given == value.Str("enabled")
		return nil
	}
	return args.Decode((*bool)(f), given)
}

func (f *Flag) or(otherwise bool) bool {
	if f == nil {
		return otherwise
	}
	return bool(*f)
}

// RoleOptions are what users and groups share. One that is left out stays as it is.
type RoleOptions struct {
	CreateDB    *Flag      `salt:"createdb" doc:"It may create databases."`
	CreateRoles *Flag      `salt:"createroles" doc:"It may create roles."`
	Encrypted   Encryption `salt:"encrypted" doc:"md5 or scram-sha-256; by default the server's password_encryption."`
	Superuser   *Flag      `salt:"superuser" doc:"It may do anything."`
	Replication *Flag      `salt:"replication" doc:"It may replicate."`
	Inherit     *Flag      `salt:"inherit" doc:"It has the privileges of its groups, as a new role does by default."`
	Login       *Flag      `salt:"login" doc:"It may log in, as a new user may by default."`
	Groups      Names      `salt:"groups" doc:"Roles to be a member of. It stays in any others."`
}

// RoleSpec is a role as it is to be.
type RoleSpec struct {
	RoleOptions
	Name    Name
	IsGroup bool
	// FirstPassword is for a new role that has no Password.
	Password, FirstPassword string
	// Refresh sets the password without a look at the old one.
	Refresh    bool
	ValidUntil string
}

func (s Server) WishRole(spec RoleSpec) record.Wish[Role] {
	return record.Wish[Role]{
		Kind: s.Roles(),
		Name: string(spec.Name),
		Want: func(ctx context.Context, env *minion.Env, old *Role) (Role, error) {
			return s.wantRole(ctx, env, spec, old)
		},
		Put: func(ctx context.Context, env *minion.Env, h host.Host, old *Role, wanted Role) error {
			return s.transact(ctx, env, h, roleStatements(spec.Name, old, wanted)...)
		},
	}
}

func (s Server) wantRole(ctx context.Context, env *minion.Env, spec RoleSpec, old *Role) (Role, error) {
	role := Role{Login: !spec.IsGroup}
	password := cmp.Or(spec.Password, spec.FirstPassword)
	if old != nil {
		password = spec.Password
		if spec.Refresh && password != "" {
			old.Password = "unread"
		}
		role = *old
	} else if strings.HasPrefix(string(spec.Name), "pg_") || spec.Name == public || spec.Name == "none" {
		return Role{}, fmt.Errorf("PostgreSQL reserves the name %s", spec.Name)
	}
	role.Login = spec.Login.or(role.Login)
	role.Superuser = spec.Superuser.or(role.Superuser)
	role.CreateDB = spec.CreateDB.or(role.CreateDB)
	role.CreateRoles = spec.CreateRoles.or(role.CreateRoles)
	role.Replication = spec.Replication.or(role.Replication)
	role.NoInherit = !spec.Inherit.or(!role.NoInherit)
	for _, group := range spec.Groups {
		if err := s.checkMembership(ctx, env, string(spec.Name), group); err != nil {
			return Role{}, err
		}
		role.Groups = with(role.Groups, group)
	}
	var err error
	if spec.ValidUntil != "" {
		if role.ValidUntil, err = s.moment(ctx, env, spec.ValidUntil); err != nil {
			return Role{}, err
		}
	}
	if password != "" {
		if role.Password, err = s.storedPassword(ctx, env, spec, role.Password, password); err != nil {
			return Role{}, err
		}
	}
	return role, nil
}

// checkMembership refuses a missing group, and a circle of members.
func (s Server) checkMembership(ctx context.Context, env *minion.Env, member, group string) error {
	above := []string{group}
	for i := 0; i < len(above); i++ {
		if above[i] == member {
			return fmt.Errorf("the role %s would be a member of itself, through %s", member, group)
		}
		role, err := s.Roles().Find(ctx, env, above[i])
		if err != nil {
			return err
		}
		if role != nil {
			above = append(above, without(role.Groups, above...)...)
		}
	}
	return s.needRoles(ctx, env, group)
}

// storedPassword keeps a hash that is right, unless it is MD5 on a server that asks for SCRAM, where it logs nobody in.
func (s Server) storedPassword(
	ctx context.Context, env *minion.Env, spec RoleSpec, old, password string,
) (string, error) {
	isRight := verifies(old, string(spec.Name), password)
	if isRight && (old == password || encryptionOf(old) == cmp.Or(spec.Encrypted, withSCRAM)) {
		return old, nil
	}
	encryption := spec.Encrypted
	if encryption == "" {
		setting, err := s.look(ctx, env, "SHOW password_encryption")
		if err != nil && !record.IsFresh(env.View(), err) {
			return "", err
		}
		encryption = withMD5
		if err != nil || Encryption(setting) == withSCRAM {
			encryption = withSCRAM
		}
	}
	return encryption.hash(string(spec.Name), password), nil
}

// moment spells a time as the listing does. Only the server knows all of its forms.
func (s Server) moment(ctx context.Context, env *minion.Env, text string) (string, error) {
	if strings.EqualFold(text, "infinity") {
		return "", nil
	}
	for _, layout := range []string{time.DateOnly, time.DateTime} {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed.Format(time.DateTime), nil
		}
	}
	spelt, err := s.look(ctx, env, "SELECT to_char("+literal(text)+"::timestamptz, "+timeFormat+")")
	if record.IsFresh(env.View(), err) {
		return text, nil
	}
	// The listing spells both infinities alike, so the password would never expire.
	if err == nil && spelt == "" {
		return "", fmt.Errorf("valid_until must be a time or infinity, not %s", text)
	}
	return spelt, err
}

func (r Role) attributes() map[string]bool {
	return map[string]bool{
		"LOGIN": r.Login, "SUPERUSER": r.Superuser, "CREATEDB": r.CreateDB, "CREATEROLE": r.CreateRoles,
		"REPLICATION": r.Replication, "INHERIT": !r.NoInherit,
	}
}

// roleStatements name only what differs, since only a superuser may so much as mention some attributes.
func roleStatements(name Name, old *Role, wanted Role) []string {
	var statements []string
	if old == nil {
		statements = append(statements, "CREATE ROLE "+identifier(name))
		old = &Role{}
	}
	alter := func(option string) { statements = append(statements, "ALTER ROLE "+identifier(name)+" "+option) }
	had := old.attributes()
	for _, attribute := range slices.Sorted(maps.Keys(had)) {
		switch has := wanted.attributes()[attribute]; {
		case has && !had[attribute]:
			alter(attribute)
		case !has && had[attribute]:
			alter("NO" + attribute)
		}
	}
	if wanted.Password != old.Password {
		if encryptionOf(wanted.Password) == "" {
			statements = append(statements, "SET LOCAL password_encryption = "+literal(withSCRAM))
		}
		alter("PASSWORD " + literal(wanted.Password))
	}
	if wanted.ValidUntil != old.ValidUntil {
		alter("VALID UNTIL " + literal(cmp.Or(wanted.ValidUntil, "infinity")))
	}
	for _, group := range without(wanted.Groups, old.Groups...) {
		statements = append(statements, "GRANT "+identifier(group)+" TO "+identifier(name))
	}
	for _, group := range without(wanted.Administers, old.Administers...) {
		statements = append(statements, "GRANT "+identifier(group)+" TO "+identifier(name)+" WITH ADMIN OPTION")
	}
	for _, group := range without(old.Administers, wanted.Administers...) {
		if slices.Contains(wanted.Groups, group) {
			statements = append(statements, "REVOKE ADMIN OPTION FOR "+identifier(group)+" FROM "+identifier(name))
		}
	}
	for _, group := range without(old.Groups, wanted.Groups...) {
		statements = append(statements, "REVOKE "+identifier(group)+" FROM "+identifier(name))
	}
	return statements
}

func (s Server) RoleRemoval(name Name) record.Removal[Role] {
	return record.Removal[Role]{
		Kind: s.Roles(),
		Name: string(name),
		Check: func(ctx context.Context, env *minion.Env) error {
			thing := s.Roles().Thing(string(name))
			return s.checkUnused(ctx, env, thing, func(d Database) bool { return d.Owner == name })
		},
		Delete: func(ctx context.Context, env *minion.Env, h host.Host) error {
			return s.run(ctx, env, h, "DROP ROLE "+identifier(name))
		},
	}
}

// with and without leave the list itself alone, which a listing shares.
func with(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(slices.Clip(names), name)
}

func without(names []string, unwanted ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(unwanted, name) })
}
