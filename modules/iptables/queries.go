package iptables

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// In holds the argument that each function ends with.
type In struct {
	Family Family `salt:"family" default:"ipv4" doc:"ipv4 or ipv6."`
}

// Of holds the arguments that most functions start with.
type Of struct {
	Table Table     `salt:"table" default:"filter" doc:"The table."`
	Chain ChainName `salt:"chain,required" doc:"The chain."`
}

func (o Of) in(i In) Address { return Address{i.Family, o.Table, o.Chain} }

type Version struct{ In }

func (v *Version) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	said, err := tool.Ask(ctx, h, tool.Command(v.Family.program(), "--version"))
	if err != nil {
		return nil, err
	}
	return value.Str(append(strings.Fields(said), "", "")[1]), nil
}

type BuildRule struct {
	Table    Table     `salt:"table" default:"filter" doc:"The table."`
	Chain    ChainName `salt:"chain" doc:"The chain."`
	Command  string    `salt:"command" doc:"Such as A or insert."`
	Position string    `salt:"position" doc:"What follows the chain."`
	Full     bool      `salt:"full" doc:"Return a whole command."`
	In
	Options *value.Dict `salt:"kwargs,extra" doc:"The rule, as for iptables.append."`
	_       args.Inert  `salt:"name|save"`
}

func (b *BuildRule) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	rule, err := Build(b.Options)
	switch {
	case err != nil:
		return nil, err
	case !b.Full:
		return value.Str(rule.String()), nil
	case b.Chain == "" || b.Command == "":
		return nil, errors.New("full needs chain and command")
	}
	verb := "--" + b.Command
	if len(b.Command) == 1 {
		verb = verb[1:]
	}
	words := slices.Concat([]string{verb}, strings.Fields(b.Position), rule)
	return value.Str(Rule(Address{b.Family, b.Table, b.Chain}.command(words...).Argv).String()), nil
}

type GetRules struct{ In }

func (g *GetRules) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	chains, err := Chains(g.Family).All(ctx, env)
	if err != nil {
		return nil, err
	}
	return describe(chains), nil
}

type GetSavedRules struct {
	File host.Path `salt:"conf_file" doc:"The file; by default the system's usual one."`
	In
}

func (g *GetSavedRules) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	document, err := Saved{g.Family, g.File}.read(env)
	if err != nil {
		return nil, err
	}
	return describe(parseChains(document.Text)), nil
}

func describe(chains map[string]Chain) *value.Dict {
	tables := value.NewDict()
	for _, name := range slices.Sorted(maps.Keys(chains)) {
		table, chain, _ := strings.Cut(name, " ")
		members, ok := tables.Field(table).(*value.Dict)
		if !ok {
			members = value.NewDict()
			tables.With(table, members)
		}
		rules := value.NewList()
		commented := value.NewDict()
		for _, text := range chains[name].Rules {
			described := describeRule(text)
			rules.Append(described)
			if comment := value.Lookup(described, "comment:0", ":"); comment != nil {
				commented.Set(comment, described)
			}
		}
		members.With(chain, value.NewDict().With("policy", value.Str(cmp.Or(chains[name].Policy, "-"))).
			With("rules", rules).With("rules_comment", commented))
	}
	return tables
}

// describeRule maps each option to its values, under the names that Salt's parser gives them.
func describeRule(text string) *value.Dict {
	rule, _ := ParseRule(text) // one that cannot be read has no options
	renamed := map[string]string{"dport": "destination_port", "sport": "source_port", "dports": "destination-ports",
		"sports": "source-ports"}
	if slices.Contains(rule, "--state") {
		renamed["ctstate"] = "state"
	}
	described := value.NewDict()
	for _, o := range rule.options() {
		name := cmp.Or(renamed[o.name], o.name)
		values, ok := described.Field(name).(*value.List)
		if !ok {
			values = value.NewList()
			described.With(name, values)
		}
		if o.negated {
			o.values = slices.Insert(o.values, 0, "!")
		}
		values.Append(value.Str(o.value()))
	}
	return described
}

type GetPolicy struct {
	Of
	In
}

func (g *GetPolicy) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	chain, err := NewEdit(env).Find(ctx, g.in(g.In))
	if chain == nil {
		return nil, err
	}
	return value.Str(cmp.Or(chain.Policy, "-")), nil
}

type GetSavedPolicy struct {
	Of
	GetSavedRules
}

func (g *GetSavedPolicy) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	tables, err := g.GetSavedRules.Call(ctx, env, h)
	if err != nil {
		return nil, err
	}
	return value.Lookup(tables, g.in(g.In).Name()+" policy", " "), nil
}

type Check struct {
	Of
	Rule Rule `salt:"rule,required" doc:"The arguments of iptables that follow the chain."`
	In
}

func (c *Check) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	found, err := NewEdit(env).Has(ctx, c.in(c.In), c.Rule)
	if err != nil {
		return nil, err
	}
	return value.Bool(found), nil
}

type CheckChain GetPolicy

func (c *CheckChain) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	chain, err := NewEdit(env).Find(ctx, c.in(c.In))
	if err != nil {
		return nil, err
	}
	return value.Bool(chain != nil), nil
}
