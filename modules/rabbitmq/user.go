package rabbitmq

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
)

type User struct {
	// Password is the hash, or empty for a user who has none.
	Password    string      `json:"password,omitempty"`
	Tags        Tags        `json:"tags,omitempty"`
	Permissions Permissions `json:"perms,omitempty"`
}

// Tags are sorted, and nil if they are left out.
type Tags []string

func splitTags(texts ...string) Tags {
	tags := append(Tags{}, strings.Fields(strings.ReplaceAll(strings.Join(texts, " "), ",", " "))...)
	slices.Sort(tags)
	return slices.Compact(tags)
}

func (t *Tags) DecodeArg(given value.Value) error {
	var texts []string
	if err := args.Decode(&texts, given); err != nil {
		return err
	}
	*t = splitTags(texts...)
	return nil
}

// UnmarshalJSON also takes one text, as before RabbitMQ 3.9.
func (t *Tags) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	var texts []string
	if err := json.Unmarshal(data, &texts); err != nil {
		return err
	}
	*t = splitTags(texts...)
	return nil
}

// Permission holds a pattern for the queues and exchanges of each kind of access.
type Permission struct {
	Configure string `json:"configure"`
	Write     string `json:"write"`
	Read      string `json:"read"`
}

// Permissions are by vhost.
type Permissions map[string]Permission

// DecodeArg reads a list such as [{/: [CONFIGURE, WRITE, READ]}].
func (p *Permissions) DecodeArg(given value.Value) error {
	*p = Permissions{}
	if !value.Truth(given) {
		return nil
	}
	var items []*value.Dict
	if err := args.Decode(&items, given); err != nil {
		return err
	}
	for _, item := range items {
		for vhost, listed := range item.All() {
			var patterns []string
			if err := args.Decode(&patterns, listed); err != nil || len(patterns) != 3 {
				return fmt.Errorf("%s: expected three patterns, to configure, write and read", value.Text(vhost))
			}
			(*p)[value.Text(vhost)] = Permission{Configure: patterns[0], Write: patterns[1], Read: patterns[2]}
		}
	}
	return nil
}

const saltSize = 4

// hashPassword makes a hash of that size, which tells the broker's three algorithms apart.
func hashPassword(salt []byte, password string, size int) string {
	digest := sha256.New()
	switch size - saltSize {
	case md5.Size:
		digest = md5.New()
	case sha512.Size:
		digest = sha512.New()
	}
	digest.Write(slices.Concat(salt, []byte(password)))
	return base64.StdEncoding.EncodeToString(digest.Sum(slices.Clone(salt)))
}

// unsalted stands for the broker's own hash in a simulation.
func unsalted(password string) string { return hashPassword(make([]byte, saltSize), password, 0) }

func (u User) hasPassword(password string) bool {
	stored, err := base64.StdEncoding.DecodeString(u.Password)
	return err == nil && len(stored) > saltSize && u.Password == hashPassword(stored[:saltSize], password, len(stored))
}

func (n Node) Users() record.Kind[User] {
	guest := User{
		Password: unsalted("guest"), Tags: Tags{"administrator"},
		Permissions: Permissions{usualVhost: {".*", ".*", ".*"}},
	}
	return record.Kind[User]{
		Name: "RabbitMQ user", Via: n.Runas, List: n.listUsers, Stock: map[string]User{"guest": guest},
		Reverse: n.reverseUser, Prunable: true,
	}
}

func (n Node) listUsers(ctx context.Context, env *minion.Env) (map[string]User, error) {
	all, err := n.definitions(ctx, env)
	if err != nil {
		return nil, err
	}
	users := map[string]User{}
	for _, user := range all.Users {
		users[user.Name] = User{Password: user.Hash, Tags: user.Tags, Permissions: Permissions{}}
	}
	for _, granted := range all.Permissions {
		if user, exists := users[granted.User]; exists {
			user.Permissions[granted.Vhost] = granted.Permission
		}
	}
	return users, nil
}

// Password is one that rabbitmqctl can read from its input, where ps does not show it.
type Password string

func (p *Password) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	if err != nil {
		return err
	}
	if text != strings.TrimSpace(text) || strings.Contains(text, "\n") {
		return errors.New("rabbitmqctl reads no password with a line break, or with a blank at either end")
	}
	*p = Password(text)
	return nil
}

// UserSpec is a user as it is to be. What is left out stays as it is.
type UserSpec struct {
	Name        string      `salt:"name,required" doc:"The user."`
	Password    Password    `salt:"password" doc:"Its password."`
	Force       bool        `salt:"force" doc:"Without a password, clear the one that it has."`
	Tags        Tags        `salt:"tags" doc:"All of its tags, such as administrator."`
	Permissions Permissions `salt:"perms" doc:"A list of vhosts, each with its patterns to configure, write and read. Those in other vhosts stay."`
}

func (n Node) WishUser(spec UserSpec) record.Wish[User] {
	return record.Wish[User]{
		Kind: n.Users(),
		Name: spec.Name,
		Want: func(ctx context.Context, env *minion.Env, old *User) (User, error) {
			for _, vhost := range slices.Sorted(maps.Keys(spec.Permissions)) {
				if _, err := n.Vhosts().Need(ctx, env, vhost); err != nil {
					return User{}, err
				}
			}
			if old == nil {
				return spec.applied(User{}), nil
			}
			return spec.applied(*old), nil
		},
		Put: func(ctx context.Context, _ *minion.Env, h host.Host, old *User, wanted User) error {
			return run(ctx, h, n.userCommands(h, spec, old, wanted)...)
		},
	}
}

func (s UserSpec) applied(user User) User {
	if s.Password == "" && s.Force {
		user.Password = ""
	}
	if s.Password != "" && !user.hasPassword(string(s.Password)) {
		user.Password = unsalted(string(s.Password))
	}
	if s.Tags != nil {
		user.Tags = s.Tags
	}
	permissions := Permissions{}
	maps.Copy(permissions, user.Permissions)
	maps.Copy(permissions, s.Permissions)
	user.Permissions = permissions
	return user
}

func (n Node) userCommands(view host.View, spec UserSpec, old *User, wanted User) []host.Command {
	var commands []host.Command
	add := func(task []string, operands ...string) {
		commands = append(commands, n.ctl(view, task, append([]string{spec.Name}, operands...)...))
	}
	switch {
	case old == nil && spec.Password == "":
		add([]string{"add_user"}, "")
		add([]string{"clear_password"})
	case old == nil:
		add([]string{"add_user"})
	case old.Password == wanted.Password:
	case spec.Password == "":
		add([]string{"clear_password"})
	default:
		add([]string{"change_password"})
	}
	if len(commands) > 0 && spec.Password != "" {
		commands[0].Stdin = string(spec.Password) + "\n"
	}
	if old == nil {
		old = &User{}
	}
	if !slices.Equal(old.Tags, wanted.Tags) {
		add([]string{"set_user_tags"}, wanted.Tags...)
	}
	for _, vhost := range slices.Sorted(maps.Keys(spec.Permissions)) {
		permission := spec.Permissions[vhost]
		if had, exists := old.Permissions[vhost]; !exists || had != permission {
			add([]string{"set_permissions", "--vhost=" + vhost},
				permission.Configure, permission.Write, permission.Read)
		}
	}
	return commands
}

func (n Node) UserRemoval(name string) record.Removal[User] {
	return record.Removal[User]{
		Kind: n.Users(),
		Name: name,
		Delete: func(ctx context.Context, _ *minion.Env, h host.Host) error {
			return run(ctx, h, n.ctl(h, []string{"delete_user"}, name))
		},
	}
}
