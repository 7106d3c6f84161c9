// Package k8s holds the states that keep the labels of a Kubernetes node.
package k8s

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/config"
	"gosalt/modules/http"
	"gosalt/states"
)

// States lists the family.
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

// labels maps names to values. In a patch, nil removes the label.
type labels map[string]*string

type object struct {
	Metadata struct {
		Labels labels `json:"labels"`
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

// plan reads the labels, and plans the patch that decide makes for them, unless that is empty. decide returns
// the report of a real run; preview is that of one that has not happened yet.
func (n Node) plan(ctx context.Context, env *states.Env, preview states.Report, decide func(labels) (labels, states.Report)) (states.Plan, error) {
	request, err := n.request(env)
	if err != nil {
		return states.Plan{}, err
	}
	var node object
	if err := http.Exchange(ctx, env.View().Query, request, &node); err != nil {
		preview.Comment += ", unless that is already so"
		return states.Blocked(preview, fmt.Errorf("cannot read the node's labels: %w", err))
	}
	var report states.Report
	if node.Metadata.Labels, report = decide(node.Metadata.Labels); len(node.Metadata.Labels) == 0 {
		return states.Plan{Preview: report}, nil
	}
	request.Method = "PATCH"
	request.Body, err = json.Marshal(node)
	return states.Plan{Preview: preview, Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		if err := http.Exchange(ctx, h.Send, request, new(object)); err != nil {
			return states.Report{}, fmt.Errorf("cannot change the node's labels: %w", err)
		}
		return report, nil
	}}, err
}

// planRemoval plans to remove the labels that match, which reports call kind and name.
func (n Node) planRemoval(ctx context.Context, env *states.Env, kind, name string, matches func(label string) bool) (states.Plan, error) {
	changes := value.NewDict().With("deleted", value.Str(name))
	preview := states.Report{Comment: fmt.Sprintf("%s %s would be removed", kind, name), Changes: changes}
	return n.plan(ctx, env, preview, func(current labels) (labels, states.Report) {
		patch := labels{}
		for label := range current {
			if matches(label) {
				patch[label] = nil
			}
		}
		if len(patch) == 0 {
			return nil, states.Report{Comment: fmt.Sprintf("%s %s already absent", kind, name)}
		}
		return patch, states.Report{Comment: fmt.Sprintf("%s %s absent", kind, name), Changes: changes}
	})
}
