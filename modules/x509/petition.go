package x509

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/peer"
	"gosalt/internal/minion/secret"
	"gosalt/internal/minion/target"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

// The side of a node that has its certificate signed by another. authority.go has that one's side.

// petition is what a node asks of a ca_server.
type petition struct {
	server string
	SignRemote
}

// send returns the server's answer. A node that is its own server needs no fleet.
func (p petition) send(ctx context.Context, env *minion.Env) (value.Value, error) {
	if pattern.Glob(p.server, env.Config.ID) {
		own := target.Node{ID: env.Config.ID, Grains: env.Grains, Pillar: env.Pillar, Nodegroups: env.Config.Nodegroups}
		matches := func(expression string) (bool, error) { return own.Matches("compound", expression) }
		return p.answer(ctx, env, peer.Caller{Name: own.ID, Matches: matches})
	}
	arguments := value.Positional(value.Str(p.Policy), p.Keywords, value.Bool(p.PolicyOnly))
	reply, err := env.CallPeer(ctx, p.server, signRemoteName, arguments)
	if err != nil {
		return nil, err
	}
	faults, _ := value.Items(value.OrNone(entryOf(reply, "errors")))
	reason := strings.Join(value.Texts(faults), "; ")
	// The preview of a prereq is not enough: it would have a key replaced whose certificate cannot follow.
	isPreviewRun := value.Truth(env.Config.Opts.Field("test"))
	switch {
	case len(faults) == 0:
		return entryOf(reply, "data"), nil
	case value.Truth(entryOf(reply, awaitedKey)) && isPreviewRun:
		return nil, fmt.Errorf("%s; its own states may supply that, and %w", reason, host.ErrDeferred)
	}
	return nil, errors.New(reason)
}

// knownPolicies maps a server and a policy's name to the terms that another node has told.
type knownPolicies struct{ sync.Map }

// terms returns the part of a server's policy that is no secret.
func terms(ctx context.Context, env *minion.Env, server, name string) (*value.Dict, error) {
	known := minion.Remember[knownPolicies](env)
	key := [2]string{server, name}
	if told, ok := known.Load(key); ok {
		return value.DeepCopy(told.(*value.Dict)), nil
	}
	answer, err := petition{server, SignRemote{Policy: name, Keywords: value.NewDict(), PolicyOnly: true}}.send(ctx, env)
	if err != nil {
		return nil, err
	}
	told, _ := answer.(*value.Dict)
	told, err = publicPart(told)
	if err != nil {
		return nil, err
	}
	if !pattern.Glob(server, env.Config.ID) { // a later state may change this node's own
		known.Store(key, value.DeepCopy(told))
	}
	return told, nil
}

// publicPart keeps a server from naming a file of this node, or any argument that is not the certificate's.
func publicPart(told *value.Dict) (*value.Dict, error) {
	kept := pick(told, new(Description))
	for _, name := range []string{"signing_cert", "append_certs"} {
		if err := copyInline(kept, told, name); err != nil {
			return nil, err
		}
	}
	return kept, nil
}

func (a *Application) orderFromServer(ctx context.Context, env *minion.Env, written *value.Dict) (*Order, error) {
	told, err := terms(ctx, env, a.Server, a.Policy)
	// Offline, another node's authority is as unknown as one whose key is encrypted.
	isUnknown := errors.Is(err, host.ErrDeferred) && env.View().RunMode().IsOffline()
	if isUnknown {
		told = value.NewDict().With("signing_cert", value.Str(secret.Placeholder))
	} else if err != nil {
		return nil, err
	}
	// Only the server's own counts, and only it keeps a copy.
	told.With("signing_private_key", value.Str(secret.Placeholder)).With("copypath", value.None)
	ruled, err := policy{a.Policy, told}.over(written)
	if err != nil {
		return nil, err
	}
	if ruled.PrivateKey == "" && ruled.PublicKey == "" && ruled.Request == "" {
		return nil, errNoKey
	}
	order, err := ruled.orderBy(env.View(), unknownKey())
	if err != nil || isUnknown {
		return order, err
	}
	keywords := pick(written, new(Description)).With("public_key", value.Str(order.key.pem()))
	if order.request != nil {
		keywords.With("csr", value.Str(PEM.encode(requestBlock, order.request.Raw)))
	}
	order.remote = &petition{a.Server, SignRemote{Policy: a.Policy, Keywords: keywords}}
	return order, nil
}

var errNoKey = errors.New("private_key, public_key or csr is needed")

func (o *Order) issueRemotely(ctx context.Context, env *minion.Env) (*Certificate, error) {
	answer, err := o.remote.send(ctx, env)
	if err != nil {
		return nil, fmt.Errorf("ca_server %s: %w", o.remote.server, err)
	}
	bundle, _ := Parse(env.View(), []byte(value.Text(answer)), "") // the next step fails too
	issued, err := bundle.Certificates()
	if err != nil || KeyIn(issued[0]) != o.key || !simulated(env.View()) && !o.isSigned(issued[0]) {
		return nil, fmt.Errorf("ca_server %s did not return a certificate of its own for this key", o.remote.server)
	}
	return issued[0], nil
}
