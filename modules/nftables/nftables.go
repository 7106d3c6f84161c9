// Package nftables reads and changes the packet filter through nft. One listing answers for all tables.
package nftables

import (
	"cmp"
	"context"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/kit/sysconf"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[Version]("nftables.version", "Returns the version of nft."),
		modules.Define[CheckTable]("nftables.check_table", "Tells in result whether a table exists."),
		modules.Define[CheckChain]("nftables.check_chain", "Tells in result whether a chain exists."),
		modules.Define[Check]("nftables.check", "Tells in result whether a chain has a rule."),
		modules.Define[GetPolicy]("nftables.get_policy", "Returns a base chain's policy."),
		modules.Define[Save]("nftables.save", "Writes all rules in force to a file."),
	}
}

type Version struct{}

func (*Version) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	said, err := tool.Ask(ctx, h, tool.Command("nft", "--version"))
	if err != nil {
		return nil, err
	}
	return value.Str(append(strings.Fields(said), "", "")[1]), nil
}

// In holds the argument that each function and state has.
type In struct {
	Family Family `salt:"family" default:"ipv4" doc:"ipv4, ipv6, inet, arp, bridge or netdev."`
}

func look(ctx context.Context, env *minion.Env, at Address, rule string) (value.Value, error) {
	edit, err := NewEdit(ctx, env, at)
	if err != nil {
		return nil, err
	}
	found := edit.Need() == nil && (rule == "" || edit.Has(ctx, rule))
	verdict := " does not exist"
	if found {
		verdict = " exists"
	}
	comment := strings.TrimSpace(at.String()+" "+rule) + verdict
	return value.NewDict().With("comment", value.Str(comment)).With("result", value.Bool(found)), nil
}

type CheckTable struct {
	Table Name `salt:"table,required" doc:"The table."`
	In
}

func (c *CheckTable) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return look(ctx, env, Address{Family: c.Family, Table: c.Table}, "")
}

// Of holds the arguments that name a chain.
type Of struct {
	Table Name `salt:"table" default:"filter" doc:"The table."`
	Chain Name `salt:"chain,required" doc:"The chain."`
}

func (o Of) At(in In) Address { return Address{in.Family, o.Table, o.Chain} }

type CheckChain struct {
	Of
	In
}

func (c *CheckChain) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return look(ctx, env, c.At(c.In), "")
}

type Check struct {
	Of
	Rule string `salt:"rule,required" doc:"The rule, in nft's language."`
	In
}

func (c *Check) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return look(ctx, env, c.At(c.In), c.Rule)
}

type GetPolicy CheckChain

func (g *GetPolicy) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	edit, err := NewEdit(ctx, env, g.At(g.In))
	if err != nil || edit.chain == nil || edit.chain.Policy == "" {
		return nil, err
	}
	return value.Str(edit.chain.Policy), nil
}

type Save struct {
	File host.Path `salt:"filename" doc:"The file, by default /etc/nftables; in a directory, salt-all-in-one.nft."`
	In
}

// Call writes the rules as they are. A simulation only learns that the file exists.
func (s *Save) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	path, err := h.Resolve(cmp.Or(s.File, "/etc/nftables"))
	if err != nil {
		return nil, err
	}
	if info, _ := h.Stat(path); info.Kind == host.Dir {
		path = path.Join("salt-all-in-one.nft")
	}
	listing, err := tool.Ask(ctx, h, tool.Command("nft", "--stateless", "list", "ruleset"))
	if err != nil && h.RunMode().IsReal() {
		return nil, err
	}
	text := "#! nft -f\n" + listing + "\n"
	if err := sysconf.Put(h, path, text); err != nil {
		return nil, err
	}
	return value.Str(text), nil
}
