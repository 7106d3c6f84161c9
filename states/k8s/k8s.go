// Package k8s holds the states that keep the labels of a Kubernetes node.
package k8s

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/config"
	"gosalt/modules/http"
	"gosalt/modules/kit/record"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[LabelAbsent]("k8s.label_absent", "Removes a label from a node."),
		states.Define[LabelFolderAbsent]("k8s.label_folder_absent", "Removes the labels with a prefix from a node."),
		states.Define[LabelPresent]("k8s.label_present", "Gives a node a label."),
	}
}

// Node holds the arguments that choose a node and its API server.
type Node struct {
	Node      string    `salt:"node" doc:"The node's name in the cluster; by default this node's ID."`
	APIServer string    `salt:"apiserver|apiserver_url" doc:"The API server's URL; by default $KUBERNETES_MASTER, the setting k8s:master or http://127.0.0.1:8080."`
	CA        host.Path `salt:"ca" doc:"The certificate of the server's authority."`
	Cert      host.Path `salt:"client_cert" doc:"The client's certificate."`
	Key       host.Path `salt:"client_key" doc:"The client's key."`
	Token     string    `salt:"token" doc:"A bearer token, in place of a certificate."`
}

type object[T any] struct {
	Metadata struct {
		Labels map[string]T `json:"labels"`
	} `json:"metadata"`
}

func (n Node) request(env *states.Env) (host.Request, error) {
	inherited, _ := host.Getenv(env.View(), "KUBERNETES_MASTER")
	server := cmp.Or(n.APIServer, inherited)
	if configured := value.Lookup(value.OrNone(config.Merged(env.Env, "k8s")), "master", ":"); server == "" && !value.IsNone(configured) {
		server = value.Text(configured)
	}
	server = strings.TrimRight(cmp.Or(server, "http://127.0.0.1:8080"), "/")
	name := cmp.Or(n.Node, value.Text(env.Grains.Field("id")))
	request := host.Request{
		URL: server + "/api/v1/nodes/" + url.PathEscape(name), CAFile: n.CA, CertFile: n.Cert, KeyFile: n.Key,
		// A merge patch names only its own labels, so it cannot undo another client's change.
		Header: map[string]string{"Content-Type": "application/merge-patch+json"},
	}
	if n.Token != "" {
		if !strings.HasPrefix(server, "https://") {
			return request, errors.New("a token is sent only to an https server")
		}
		request.Header["Authorization"] = "Bearer " + n.Token
	}
	return request, nil
}

const labelKind = "Kubernetes label"

// labels are those of one node.
type labels struct {
	record.Kind[string]
	request host.Request
}

func (n Node) labels(env *states.Env) (labels, error) {
	request, err := n.request(env)
	if err != nil {
		return labels{}, err
	}
	list := func(ctx context.Context, env *minion.Env) (map[string]string, error) {
		var node object[string]
		if err := http.Exchange(ctx, env.View().Query, request, &node); err != nil {
			return nil, fmt.Errorf("cannot read the node's labels: %w", err)
		}
		return node.Metadata.Labels, nil
	}
	return labels{record.Kind[string]{Name: labelKind, Place: host.PublicURL(request.URL), List: list}, request}, nil
}

// patching removes the labels that are nil.
func (l labels) patching(wanted map[string]*string) host.Request {
	var node object[*string]
	node.Metadata.Labels = wanted
	request := l.request
	request.Method = "PATCH"
	request.Body, _ = json.Marshal(node) // texts cannot fail
	return request
}

func (l labels) reverse(_ context.Context, _ *minion.Env, _ host.Host, change record.Change[string]) (host.Reversal, error) {
	return host.Reversal{
		Look: host.Action{Request: &l.request},
		Pick: regexp.QuoteMeta(strconv.Quote(change.Name)) + `: ?"[^"]*"`,
		Back: []host.Action{{Request: new(l.patching(map[string]*string{change.Name: change.Old}))}},
	}, nil
}

func (l labels) patch(env *minion.Env, wanted map[string]*string) step.Action {
	send := func(ctx context.Context, h host.Host) error {
		l.Reverse = l.reverse
		l.KeepAll(ctx, env, h, wanted)
		if err := http.Exchange(ctx, h.Send, l.patching(wanted), new(object[string])); err != nil {
			return fmt.Errorf("cannot change the node's labels: %w", err)
		}
		return nil
	}
	return func(ctx context.Context, h host.Host) error { return l.Become(ctx, h, wanted, send) }
}

// planRemoval plans to remove the labels that match, which reports call kind and name.
func (n Node) planRemoval(ctx context.Context, env *states.Env, kind, name string, matches func(label string) bool) (states.Plan, error) {
	labels, err := n.labels(env)
	if err != nil {
		return states.Plan{}, err
	}
	subject := kind + " " + name
	changes := step.Change("deleted", name)
	current, err := labels.All(ctx, env.Env)
	if err != nil {
		return states.Blocked(states.Report{Comment: subject + " would be removed, unless that is already so", Changes: changes}, err)
	}
	gone := map[string]*string{}
	for label := range current {
		if matches(label) {
			gone[label] = nil
		}
	}
	if len(gone) == 0 {
		return states.Unchanged("%s already absent", subject), nil
	}
	pending := subject + " would be removed"
	if _, alone := gone[name]; !alone {
		pending += ", which takes " + strings.Join(slices.Sorted(maps.Keys(gone)), ", ")
	}
	return step.Plan(pending, subject+" absent", changes, labels.patch(env.Env, gone)), nil
}
