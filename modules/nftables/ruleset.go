package nftables

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
	"gosalt/modules/kit/sysconf"
)

// Family is nft's word for one.
type Family string

func (f *Family) DecodeArg(given value.Value) error {
	switch text := value.Text(given); text {
	case "ipv4", "ip4":
		*f = "ip"
	case "ipv6":
		*f = "ip6"
	case "ip", "ip6", "inet", "arp", "bridge", "netdev":
		*f = Family(text)
	default:
		return fmt.Errorf("%q is none of ipv4, ipv6, inet, arp, bridge and netdev", text)
	}
	return nil
}

// Name is that of a table or a chain. nft joins its arguments and parses them anew, so no other text is safe.
type Name string

func (n *Name) DecodeArg(given value.Value) error {
	*n = Name(value.Text(given))
	odd := func(c rune) bool {
		return c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("_-./", c)
	}
	if strings.ContainsFunc(string(*n), odd) || strings.IndexAny(string(*n), "-/0123456789") == 0 {
		return fmt.Errorf("%q is no name for nft, which takes a letter and then letters, digits and _-./", *n)
	}
	return nil
}

// Table is a record with a name such as "ip filter".
type Table struct {
	Chains []Chain `json:"chains,omitempty"`
}

type Chain struct {
	Name Name `json:"name"`
	// Hook makes it a base chain, as in "type filter hook input priority 0".
	Hook   string `json:"hook,omitempty"`
	Policy string `json:"policy,omitempty"`
	Rules  []Rule `json:"rules,omitempty"`
}

type Rule struct {
	Text string `json:"text"`
	// Handle is zero for a rule that only a simulation has added.
	Handle int `json:"handle,omitempty"`
}

func Tables() record.Kind[Table] {
	list := func(ctx context.Context, env *minion.Env) (map[string]Table, error) {
		listing, err := tool.Ask(ctx, env.View(), tool.Command("nft", "--handle", "--stateless", "list", "ruleset"))
		return parseRuleset(listing), err
	}
	return record.Kind[Table]{Name: "nftables table", List: list}
}

// parseRuleset goes by nft's indentation, and skips sets, maps and the like.
func parseRuleset(listing string) map[string]Table {
	tables := map[string]Table{}
	var name string
	var chain *Chain
	for line := range strings.Lines(listing) {
		rule := parseRule(line)
		word, rest := sysconf.CutWord(strings.TrimSuffix(rule.Text, " {"))
		switch depth := len(line) - len(strings.TrimLeft(line, "\t")); {
		case depth == 0 && word == "table":
			name = rest
			tables[name] = Table{}
			chain = nil
		case depth == 1 && word == "chain":
			table := tables[name]
			table.Chains = append(table.Chains, Chain{Name: Name(rest)})
			tables[name] = table
			chain = &table.Chains[len(table.Chains)-1]
		case depth == 1:
			chain = nil
		case chain == nil:
		case rule.Handle > 0:
			chain.Rules = append(chain.Rules, rule)
		case word == "type":
			chain.Hook, rest, _ = strings.Cut(rule.Text, ";")
			chain.Policy = strings.Trim(strings.TrimPrefix(rest, " policy"), " ;")
		}
	}
	return tables
}

func parseRule(line string) Rule {
	const mark = " # handle "
	line = strings.TrimSpace(line)
	at := strings.LastIndex(line, mark)
	if at < 0 {
		return Rule{Text: line}
	}
	handle, _ := strconv.Atoi(line[at+len(mark):]) // a line without one is no rule
	return Rule{line[:at], handle}
}
