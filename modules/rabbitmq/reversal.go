package rabbitmq

import (
	"cmp"
	"context"
	"crypto/md5"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
)

// reversal looks at the objects among the broker's definitions in which one of the fields has the name.
func (n Node) reversal(view host.View, fields, name string, back ...host.Command) host.Reversal {
	const within = `(?:[^{}"]|"(?:[^"\\]|\\.)*"|\{(?:[^{}"]|"(?:[^"\\]|\\.)*")*\})*`
	quoted, _ := json.Marshal(name) // a text cannot fail
	reversal := host.Stepping(n.ctl(view, exporting()), back...)
	reversal.Pick = `\{` + within + `"(?:` + fields + `)":` + regexp.QuoteMeta(string(quoted)) + within + `\}`
	return reversal
}

// reverseUser imports the old user, since no other task of all versions takes a password's hash.
func (n Node) reverseUser(_ context.Context, _ *minion.Env, h host.Host, change record.Change[User]) (host.Reversal, error) {
	if change.Old == nil {
		return n.reversal(h, "name|user", change.Name, n.ctl(h, []string{"delete_user"}, change.Name)), nil
	}
	old := *change.Old
	hash, _ := base64.StdEncoding.DecodeString(old.Password) // the broker has encoded it
	algorithm := cmp.Or(map[int]string{md5.Size: "md5", sha512.Size: "sha512"}[len(hash)-saltSize], "sha256")
	user := map[string]string{
		"name": change.Name, "password_hash": old.Password, "hashing_algorithm": "rabbit_password_hashing_" + algorithm,
		"tags": strings.Join(old.Tags, ","),
	}
	permissions := []map[string]string{}
	for _, vhost := range slices.Sorted(maps.Keys(old.Permissions)) {
		p := old.Permissions[vhost]
		permissions = append(permissions, map[string]string{
			"user": change.Name, "vhost": vhost, "configure": p.Configure, "write": p.Write, "read": p.Read,
		})
	}
	text, err := json.Marshal(map[string][]map[string]string{"users": {user}, "permissions": permissions})
	back := []host.Command{n.ctl(h, []string{"import_definitions", "--format", "json"})}
	back[0].Stdin = string(text)
	for _, vhost := range slices.Sorted(maps.Keys(cmp.Or(change.New, &old).Permissions)) {
		if _, had := old.Permissions[vhost]; !had {
			back = append(back, n.ctl(h, []string{"clear_permissions", "--vhost=" + vhost}, change.Name))
		}
	}
	return n.reversal(h, "name|user", change.Name, back...), err
}

func (n Node) reverseVhost(_ context.Context, _ *minion.Env, h host.Host, change record.Change[struct{}]) (host.Reversal, error) {
	if change.Old != nil {
		return host.Reversal{Lost: host.DataIsGone}, nil
	}
	reversal := host.Stepping(n.ctl(h, []string{"list_vhosts", "--no-table-headers"}), n.ctl(h, []string{"delete_vhost"}, change.Name))
	reversal.Pick = lineOf(change.Name)
	reversal.Holds = host.Asking(n.ctl(h, []string{"list_queues", "--no-table-headers", "--vhost=" + change.Name}))
	return reversal, nil
}

func lineOf(text string) string { return "(?m)^" + regexp.QuoteMeta(text) + "$" }

func (n Node) policyReverser(vhost string) record.Reverser[Policy] {
	return func(_ context.Context, _ *minion.Env, h host.Host, change record.Change[Policy]) (host.Reversal, error) {
		return n.reversal(h, "name", change.Name, n.policyCommand(h, vhost, change.Name, change.Old)), nil
	}
}

// reversePlugin sets the whole list, since a plugin comes and goes with others.
func (n Node) reversePlugin(ctx context.Context, env *minion.Env, _ host.Host, _ record.Change[struct{}]) (host.Reversal, error) {
	look := n.plugins("list", "--minimal", "--enabled")
	chosen, err := n.pluginKind("chosen RabbitMQ plugin", "--enabled").All(ctx, env)
	return host.Stepping(look, n.plugins(append([]string{"set", "--"}, slices.Sorted(maps.Keys(chosen))...)...)), err
}
