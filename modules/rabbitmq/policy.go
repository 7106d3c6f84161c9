package rabbitmq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
)

type Policy struct {
	Pattern    string     `json:"pattern"`
	Definition Definition `json:"definition"`
	Priority   int        `json:"priority"`
	ApplyTo    string     `json:"apply_to"`
}

// Definition is a JSON object with sorted keys.
type Definition string

// DecodeArg takes a mapping, or one in JSON.
func (d *Definition) DecodeArg(given value.Value) error {
	if text, isText := given.(value.Str); isText {
		var err error
		if given, err = pyjson.Load(&diag.Source{Text: string(text)}); err != nil {
			return errors.New("expected a mapping, but got text that is no JSON")
		}
	}
	if mapping, _ := given.(*value.Dict); mapping.Len() == 0 {
		return args.Mismatch("a mapping that is not empty", given)
	}
	sorted, err := pyjson.Append(nil, given, pyjson.Options{SortKeys: true})
	if err != nil {
		return err
	}
	*d = Definition(sorted)
	return nil
}

func (n Node) Policies(vhost string) record.Kind[Policy] {
	kind := record.Kind[Policy]{Name: "RabbitMQ policy", Via: n.Runas}
	vhost = cmp.Or(vhost, usualVhost)
	if vhost != usualVhost {
		kind.Place = vhost
	}
	kind.Reverse = n.policyReverser(vhost)
	kind.List = func(ctx context.Context, env *minion.Env) (map[string]Policy, error) {
		all, err := n.definitions(ctx, env)
		if err != nil {
			return nil, err
		}
		policies := map[string]Policy{}
		for _, listed := range all.Policies {
			if listed.Vhost != vhost {
				continue
			}
			policy := Policy{Pattern: listed.Pattern, Priority: listed.Priority, ApplyTo: listed.ApplyTo}
			if err := policy.Definition.DecodeArg(value.Str(listed.Definition)); err != nil {
				return nil, fmt.Errorf("the policy %s: %w", listed.Name, err)
			}
			policies[listed.Name] = policy
		}
		return policies, nil
	}
	return kind
}

// PolicySpec is a policy as it is to be.
type PolicySpec struct {
	Vhost      string     `salt:"vhost" default:"/" doc:"The vhost."`
	Name       string     `salt:"name,required" doc:"The policy."`
	Pattern    string     `salt:"pattern,required" doc:"A regular expression for the names of queues and exchanges."`
	Definition Definition `salt:"definition,required" doc:"What it sets: a mapping, or one in JSON."`
	Priority   int        `salt:"priority" doc:"Of several policies that match, the highest counts."`
	ApplyTo    string     `salt:"apply_to" doc:"Such as queues or exchanges; by default all, or what it was."`
}

func (s PolicySpec) Validate() error {
	known := []string{"all", "classic_queues", "exchanges", "queues", "quorum_queues", "streams"}
	if s.ApplyTo != "" && !slices.Contains(known, s.ApplyTo) {
		return fmt.Errorf("apply_to: expected one of %s", strings.Join(known, ", "))
	}
	return nil
}

func (n Node) WishPolicy(spec PolicySpec) record.Wish[Policy] {
	vhost := cmp.Or(spec.Vhost, usualVhost)
	return record.Wish[Policy]{
		Kind: n.Policies(vhost),
		Name: spec.Name,
		Want: func(ctx context.Context, env *minion.Env, old *Policy) (Policy, error) {
			if _, err := n.Vhosts().Need(ctx, env, vhost); err != nil {
				return Policy{}, err
			}
			return Policy{
				Pattern: spec.Pattern, Definition: spec.Definition, Priority: spec.Priority,
				ApplyTo: cmp.Or(spec.ApplyTo, cmp.Or(old, &Policy{}).ApplyTo, "all"),
			}, nil
		},
		Put: func(ctx context.Context, _ *minion.Env, h host.Host, _ *Policy, p Policy) error {
			return run(ctx, h, n.policyCommand(h, vhost, spec.Name, &p))
		},
	}
}

// policyCommand clears the policy if p is nil.
func (n Node) policyCommand(view host.View, vhost, name string, p *Policy) host.Command {
	if p == nil {
		return n.ctl(view, []string{"clear_policy", "--vhost=" + vhost}, name)
	}
	task := []string{"set_policy", "--vhost=" + vhost, "--priority=" + strconv.Itoa(p.Priority), "--apply-to=" + p.ApplyTo}
	return n.ctl(view, task, name, p.Pattern, string(p.Definition))
}

func (n Node) PolicyRemoval(vhost, name string) record.Removal[Policy] {
	return record.Removal[Policy]{
		Kind: n.Policies(vhost),
		Name: name,
		Delete: func(ctx context.Context, _ *minion.Env, h host.Host) error {
			return run(ctx, h, n.policyCommand(h, cmp.Or(vhost, usualVhost), name, nil))
		},
	}
}
