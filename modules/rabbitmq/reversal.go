package rabbitmq

import (
	"cmp"
	"context"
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
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false) // the broker leaves & < and > as they are
	_ = encoder.Encode(name)     // a text cannot fail
	reversal := host.Stepping(n.ctl(view, exporting()), back...)
	reversal.Pick = `\{` + within + `"(?:` + fields + `)":` + regexp.QuoteMeta(strings.TrimSpace(quoted.String())) + within + `\}`
	return reversal
}

// account holds the definitions that go with a user, each as the broker has exported it.
type account struct {
	Users       []json.RawMessage `json:"users"`
	Permissions []json.RawMessage `json:"permissions"`
	Topics      []json.RawMessage `json:"topic_permissions"`
}

func ownedBy(name string, objects []json.RawMessage) []json.RawMessage {
	owned := []json.RawMessage{}
	for _, object := range objects {
		var owner struct{ Name, User string }
		_ = json.Unmarshal(object, &owner) // what has no such name is nobody's
		if cmp.Or(owner.User, owner.Name) == name {
			owned = append(owned, object)
		}
	}
	return owned
}

// reverseUser imports the old user, since no other task of all versions takes a password's hash.
func (n Node) reverseUser(ctx context.Context, env *minion.Env, h host.Host, change record.Change[User]) (host.Reversal, error) {
	if change.Old == nil {
		return n.reversal(h, "name|user", change.Name, n.ctl(h, []string{"delete_user"}, change.Name)), nil
	}
	old := *change.Old
	all, err := look[account](ctx, env, n, exporting()...)
	if err != nil {
		return host.Reversal{}, err
	}
	text, err := json.Marshal(account{
		Users:       ownedBy(change.Name, all.Users),
		Permissions: ownedBy(change.Name, all.Permissions),
		Topics:      ownedBy(change.Name, all.Topics),
	})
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
