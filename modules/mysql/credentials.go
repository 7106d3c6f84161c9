package mysql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/connection"
	"gosalt/modules/kit/record"
)

// Credentials say how an account logs in. The first that is given counts.
type Credentials struct {
	Password     string     `salt:"password" doc:"Its password."`
	Hash         string     `salt:"password_hash" doc:"A hash of it, as the server stores it."`
	Passwordless bool       `salt:"allow_passwordless" doc:"Without a password, let anyone log in as it."`
	Socket       bool       `salt:"unix_socket" doc:"Without a password, let the machine's account of that name log in."`
	_            args.Inert `salt:"password_column"`
	Plugin       string     `salt:"auth_plugin" doc:"The plugin that checks the password; by default the one it has, or mysql_native_password where the server has that."`
}

func (c Credentials) Validate() error {
	isNative := c.Password == "" && pluginOf(c.Hash) == nativePlugin
	if isNative && !regexp.MustCompile(`^\*[[:xdigit:]]{40}$`).MatchString(c.Hash) {
		return errors.New("password_hash: expected 40 hexadecimal digits after the asterisk")
	}
	return nil
}

func (c Credentials) hasPassword() bool { return c.Password != "" || c.Hash != "" }

func isSocketPlugin(name string) bool { return name == "unix_socket" || name == "auth_socket" }

// admit reports whether an account logs in that way.
func (c Credentials) admit(account Account) bool {
	switch {
	case c.hasPassword() && c.Plugin != "" && c.Plugin != account.Plugin:
		return false
	case c.Password != "":
		return verifies(account.Password, c.Password)
	case pluginOf(c.Hash) == nativePlugin:
		return strings.EqualFold(c.Hash, account.Password)
	case c.Hash != "":
		return c.Hash == account.Password
	case c.Socket:
		return isSocketPlugin(account.Plugin)
	}
	return account.Password == ""
}

// flavour is what differs between servers.
type flavour struct {
	isMariaDB bool
	// plugins are those that authenticate. They are nil for a server that is yet to be installed.
	plugins []string
}

func (s Server) flavour(ctx context.Context, env *minion.Env) (flavour, error) {
	return minion.LookAt(env, s.via(), func(view host.View) (flavour, error) {
		rows, err := s.ask(ctx, env, `SELECT PLUGIN_NAME, VERSION() FROM information_schema.PLUGINS
			WHERE PLUGIN_TYPE = 'AUTHENTICATION' AND PLUGIN_STATUS = 'ACTIVE'`)
		if err != nil && !record.IsFresh(view, err) {
			return flavour{}, err
		}
		var found flavour
		for _, row := range rows {
			found.plugins = append(found.plugins, row[0])
			found.isMariaDB = strings.Contains(row[len(row)-1], "MariaDB")
		}
		return found, nil
	})
}

// choose returns the first of the plugins that the server has.
func (f flavour) choose(plugins ...string) (string, error) {
	for _, plugin := range plugins {
		if f.plugins == nil || slices.Contains(f.plugins, plugin) {
			return plugin, nil
		}
	}
	return "", host.Missing("the server has not loaded the plugin %s, only %s",
		strings.Join(plugins, " or "), strings.Join(f.plugins, ", "))
}

// plugins lists those that would do, the best first.
func (c Credentials) plugins(old string) []string {
	switch {
	case c.Socket && !c.hasPassword():
		return []string{"unix_socket", "auth_socket"}
	case c.Plugin != "":
		return []string{c.Plugin}
	case c.Password == "" && pluginOf(c.Hash) != "":
		return []string{pluginOf(c.Hash)}
	case slices.Contains([]string{cachingPlugin, sha256Plugin, "ed25519", "parsec"}, old):
		return []string{old}
	}
	return []string{nativePlugin, cachingPlugin}
}

// WishAccount leaves an account's grants alone.
func (s Server) WishAccount(name AccountName, c Credentials) record.Wish[Account] {
	return record.Wish[Account]{
		Kind: s.Accounts(),
		Name: name.String(),
		Want: func(ctx context.Context, env *minion.Env, old *Account) (Account, error) {
			return s.wantAccount(ctx, env, name, c, old)
		},
		Put: func(ctx context.Context, env *minion.Env, h host.Host, old *Account, wanted Account) error {
			server, err := s.flavour(ctx, env)
			if err != nil {
				return err
			}
			return s.run(ctx, env, h, c.statement(server, name, old, wanted.Plugin))
		},
	}
}

func (s Server) wantAccount(
	ctx context.Context, env *minion.Env, name AccountName, c Credentials, old *Account,
) (Account, error) {
	if !c.hasPassword() && !c.Socket && !c.Passwordless {
		return Account{}, errors.New("give a password or a password_hash, or set unix_socket or allow_passwordless")
	}
	if old != nil && c.admit(*old) {
		return *old, nil
	}
	if c.Socket && !c.hasPassword() && name.host() != "localhost" {
		return Account{}, fmt.Errorf("unix_socket needs the host localhost, not %s", name.host())
	}
	server, err := s.flavour(ctx, env)
	if err != nil {
		return Account{}, err
	}
	wanted := *cmp.Or(old, &Account{})
	if wanted.Plugin, err = server.choose(c.plugins(wanted.Plugin)...); err != nil {
		return Account{}, err
	}
	wanted.Password = c.Hash
	if c.Password != "" {
		wanted.Password = nativeHash(c.Password) // for later states of a simulation; the server makes its own
	}
	return wanted, nil
}

// statement holds the password itself, since a server that judges passwords takes no hash.
func (c Credentials) statement(server flavour, name AccountName, old *Account, plugin string) string {
	stored := literal(c.Hash)
	if c.Password != "" {
		stored = "PASSWORD(" + literal(c.Password) + ")"
	}
	head := "CREATE USER " + name.quoted()
	if old != nil {
		head = "ALTER USER " + name.quoted()
	}
	with := head + " IDENTIFIED WITH " + identifier(plugin)
	switch {
	case server.isMariaDB && old != nil && old.Plugin == plugin:
		// This keeps any second way to log in, such as root's through the socket.
		return "SET PASSWORD FOR " + name.quoted() + " = " + stored
	case !c.hasPassword() && !server.isMariaDB && slices.Contains([]string{nativePlugin, cachingPlugin, sha256Plugin}, plugin):
		// Without BY, MySQL marks the empty password as expired.
		return with + " BY ''"
	case !c.hasPassword():
		return with
	case c.Password == "":
		return with + " AS " + stored
	case !server.isMariaDB:
		return with + " BY " + literal(c.Password)
	case plugin == nativePlugin:
		return head + " IDENTIFIED BY " + literal(c.Password)
	}
	return with + " USING " + stored
}

// Knowing returns the login for a state that sets the password of the very user that it logs in as. Once that is
// done, only the new password gets in.
func (s Server) Knowing(ctx context.Context, env *minion.Env, user, password string) Server {
	options, err := s.options(env)
	if err != nil || password == "" || cmp.Or(options["user"], "root") != user {
		return s
	}
	if _, err := s.Accounts().Find(ctx, env, ""); errors.Is(err, connection.ErrRefused) {
		s.LoginPassword = password
	}
	return s
}
