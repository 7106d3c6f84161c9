package iptables

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
	"gosalt/modules/kit/sysconf"
)

// Family is ipv4 or ipv6.
type Family string

func (f *Family) DecodeArg(given value.Value) error {
	*f = Family(strings.ToLower(value.Text(given)))
	if *f != "ipv4" && *f != "ipv6" {
		return fmt.Errorf("%s is neither ipv4 nor ipv6", value.Repr(given))
	}
	return nil
}

func (f Family) program() string {
	if f == "ipv6" {
		return "ip6tables"
	}
	return "iptables"
}

// place is empty for the usual family.
func (f Family) place() string { return strings.TrimPrefix(string(f), "ipv4") }

type Table string

func (t *Table) DecodeArg(given value.Value) error {
	*t = Table(value.Text(given))
	if t.builtIn() == nil {
		return fmt.Errorf("%s is none of filter, nat, mangle, raw and security", value.Repr(given))
	}
	return nil
}

// builtIn names the chains that a table has, even before its first use makes it show in a listing.
func (t Table) builtIn() []string {
	switch t {
	case "filter", "security":
		return []string{"INPUT", "FORWARD", "OUTPUT"}
	case "nat":
		return []string{"PREROUTING", "INPUT", "OUTPUT", "POSTROUTING"}
	case "mangle":
		return []string{"PREROUTING", "INPUT", "FORWARD", "OUTPUT", "POSTROUTING"}
	case "raw":
		return []string{"PREROUTING", "OUTPUT"}
	}
	return nil
}

type ChainName string

func (n *ChainName) DecodeArg(given value.Value) error {
	const longest = 28
	*n = ChainName(value.Text(given))
	switch {
	case *n == "":
		return nil
	case len(*n) > longest:
		return fmt.Errorf("the name of a chain has at most %d characters, and %s has more", longest, *n)
	}
	return sysconf.OneWord("a chain", string(*n))
}

// Address says which chain is meant.
type Address struct {
	Family Family
	Table  Table
	Chain  ChainName
}

// Name is that of the chain's record, such as "filter INPUT".
func (a Address) Name() string { return string(a.Table) + " " + string(a.Chain) }

func (a Address) IsBuiltIn() bool { return slices.Contains(a.Table.builtIn(), string(a.Chain)) }

func (a Address) with(chain string) Address { return Address{a.Family, a.Table, ChainName(chain)} }

func addressOf(family Family, name string) Address {
	table, chain, _ := strings.Cut(name, " ")
	return Address{family, Table(table), ChainName(chain)}
}

type Chain struct {
	// Policy is empty for a chain of one's own.
	Policy string `json:"policy,omitempty"`
	// Rules are in order, each as iptables-save prints it after the chain's name.
	Rules []string `json:"rules,omitempty"`
}

type listing string

func (f Family) list(ctx context.Context, env *minion.Env) (listing, error) {
	return minion.LookAt(env, string(f), func(view host.View) (listing, error) {
		text, err := tool.Ask(ctx, view, tool.Command(f.program()+"-save"))
		return listing(text), err
	})
}

// checkListed refuses a table, or without one any, that holds rules of nft's own. iptables-save leaves it out and
// succeeds, so it would pass for an empty one.
func (f Family) checkListed(ctx context.Context, env *minion.Env, table Table) error {
	text, _ := f.list(ctx, env) // the chains' listing reports a failure
	_, rest, found := strings.Cut("\n"+string(text), "\n# Table `"+string(table))
	if !found {
		return nil
	}
	name, _, _ := strings.Cut(string(table)+rest, "'")
	return fmt.Errorf("%s cannot list the table %s, which has rules that nft made; use the nftables states", f.program(), name)
}

func Chains(family Family) record.Kind[Chain] {
	list := func(ctx context.Context, env *minion.Env) (map[string]Chain, error) {
		text, err := family.list(ctx, env)
		return parseChains(string(text)), err
	}
	return record.Kind[Chain]{Name: "iptables chain", Place: family.place(), List: list}
}

// parseChains reads the text of iptables-save, without its counters.
func parseChains(text string) map[string]Chain {
	chains := map[string]Chain{}
	table := ""
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		word, rest := sysconf.CutWord(strings.TrimRight(line, "\r\n"))
		if strings.HasPrefix(word, "[") {
			word, rest = sysconf.CutWord(rest)
		}
		second, rest := sysconf.CutWord(rest)
		switch {
		case strings.HasPrefix(word, "*"):
			table = word[1:]
		case strings.HasPrefix(word, ":"):
			chains[table+" "+word[1:]] = Chain{Policy: strings.Trim(second, "-")}
		case word == "-A":
			chain := chains[table+" "+second]
			chain.Rules = append(chain.Rules, strings.TrimSpace(rest))
			chains[table+" "+second] = chain
		}
	}
	return chains
}

// renderChains returns the lines that iptables-restore takes.
func renderChains(chains map[string]Chain) (lines []string) {
	tables := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(chains)) {
		table, chain, _ := strings.Cut(name, " ")
		tables[table] = append(tables[table], chain)
	}
	for _, table := range slices.Sorted(maps.Keys(tables)) {
		lines = append(lines, "*"+table)
		for _, chain := range tables[table] {
			lines = append(lines, fmt.Sprintf(":%s %s [0:0]", chain, cmp.Or(chains[table+" "+chain].Policy, "-")))
		}
		for _, chain := range tables[table] {
			for _, rule := range chains[table+" "+chain].Rules {
				lines = append(lines, strings.TrimSpace("-A "+chain+" "+rule))
			}
		}
		lines = append(lines, "COMMIT")
	}
	return lines
}
