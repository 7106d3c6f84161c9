package x509

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/peer"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

const (
	signRemoteName = "x509.sign_remote_certificate"
	// awaitedKey marks the errors of a preview that the authority's own states may mend.
	awaitedKey = "awaited"
)

type SignRemote struct {
	Policy     string      `salt:"signing_policy,required" doc:"An entry of this node's x509_signing_policies."`
	Keywords   *value.Dict `salt:"kwargs,required" doc:"The subject, extensions and validity, with public_key or csr as text."`
	PolicyOnly bool        `salt:"get_signing_policy_only" doc:"Return the public part of the policy instead."`
}

func (s SignRemote) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	data, err := s.answer(ctx, env.On(h), peer.CallerOf(ctx))
	reply := value.NewDict().With("data", value.OrNone(data)).With("errors", value.NewList())
	if err != nil {
		reply.With("errors", value.NewList(value.Str(env.Keyring.Secrets.Text(err.Error()))))
	}
	if errors.Is(err, fs.ErrNotExist) && simulated(h) {
		reply.With(awaitedKey, value.Bool(true))
	}
	return reply, nil
}

func (s SignRemote) answer(ctx context.Context, env *minion.Env, caller peer.Caller) (value.Value, error) {
	found, err := findPolicy(env, s.Policy)
	if err != nil {
		return nil, err
	}
	if err := found.admit(caller); err != nil {
		return nil, err
	}
	if !value.Truth(found.arguments.Field("signing_private_key")) || !value.Truth(found.arguments.Field("signing_cert")) {
		return nil, fmt.Errorf("the signing policy %s needs signing_private_key and signing_cert", s.Policy)
	}
	if s.PolicyOnly {
		return found.terms(env.View())
	}
	order, err := s.order(env.View(), found)
	if err != nil {
		return nil, err
	}
	if simulated(env.View()) && caller.Name != env.Config.ID {
		order.signer = unknownKey() // what a preview signs is valid all the same, and copypath would not show it
	}
	issued, err := order.Issue(ctx, env, env.Host(), nil)
	if err != nil {
		return nil, err
	}
	return value.Str(pemOf(issued)), nil
}

// order takes nothing from the caller that could name a file of this machine.
func (s SignRemote) order(view host.View, found policy) (*Order, error) {
	keywords := pick(s.Keywords, new(Description))
	for _, name := range []string{"public_key", "csr"} {
		if err := copyInline(keywords, s.Keywords, name); err != nil {
			return nil, err
		}
	}
	ruled, err := found.over(keywords)
	if err != nil {
		return nil, err
	}
	if ruled.PublicKey == "" && ruled.Request == "" {
		return nil, errNoKey
	}
	// not_after goes before days_valid, so a caller could outlast its policy by it.
	isLimited := found.arguments.Field("days_valid") != nil && found.arguments.Field("not_after") == nil
	if isLimited && ruled.NotAfter.After(clock(view).AddDate(0, 0, ruled.DaysValid)) {
		return nil, fmt.Errorf("not_after lies beyond the %d days of the signing policy %s", ruled.DaysValid, found.name)
	}
	return ruled.orderHere(view)
}

// copyInline copies an argument that another node has sent, unless it is a path.
func copyInline(to, from *value.Dict, name string) error {
	given := from.Field(name)
	if value.IsNone(given) {
		return nil
	}
	var material Material
	if err := material.DecodeArg(given); err != nil || material.isPath() {
		return fmt.Errorf("%s must be sent as text, not as a path", name)
	}
	to.With(name, given)
	return nil
}

// admit checks the policy's minions: a glob or, with an @, a compound target.
func (p policy) admit(caller peer.Caller) error {
	given := p.arguments.Field("minions")
	if given == nil {
		return nil
	}
	expression, err := args.Text(given)
	if err != nil {
		return fmt.Errorf("the signing policy %s: minions: %w", p.name, err)
	}
	if caller.Name == "" {
		return fmt.Errorf("the signing policy %s is for certain nodes, and no node has called", p.name)
	}
	admitted := pattern.Glob(expression, caller.Name)
	if strings.Contains(expression, "@") {
		admitted, err = caller.Matches(expression)
	}
	if err != nil {
		return fmt.Errorf("the signing policy %s: minions: %w", p.name, err)
	}
	if !admitted {
		return fmt.Errorf("%s is not permitted to use the signing policy %s", caller.Name, p.name)
	}
	return nil
}

// terms is what a caller needs to tell whether its certificate is still the one that the policy gives.
func (p policy) terms(view host.View) (value.Value, error) {
	var files struct {
		Issuer Material   `salt:"signing_cert"`
		Append []Material `salt:"append_certs"`
	}
	if err := args.Pick(&files, p.arguments); err != nil {
		return nil, err
	}
	issuer, err := files.Issuer.certificate(view)
	if err != nil {
		return nil, fmt.Errorf("signing_cert: %w", err)
	}
	chain, err := chainOf(view, files.Append...)
	if err != nil {
		return nil, fmt.Errorf("append_certs: %w", err)
	}
	told := pick(p.arguments, new(Description)).With("signing_cert", value.Str(pemOf(issuer)))
	if chain != nil {
		told.With("append_certs", value.Str(pemOf(chain...)))
	}
	return told, nil
}

type GetPolicy struct {
	Policy string `salt:"signing_policy" doc:"An entry of x509_signing_policies."`
	Server string `salt:"ca_server" doc:"The node to ask, which tells only the public part."`
}

func (g GetPolicy) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	if g.Server != "" {
		told, err := terms(ctx, env, g.Server, g.Policy)
		if err != nil {
			return nil, err
		}
		return told, nil
	}
	found, err := findPolicy(env, g.Policy)
	if errors.Is(err, fs.ErrNotExist) {
		return value.NewDict(), nil
	}
	if err != nil {
		return nil, err
	}
	return value.DeepCopy(found.arguments), nil
}
