// Package target matches a node against Salt's targeting expressions.
package target

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

// Node is what expressions can ask about.
type Node struct {
	ID             string
	Grains, Pillar *value.Dict
	Nodegroups     *value.Dict
	// Known limits what Judge looks at.
	Known Knowledge
	// Guarded refuses patterns on the pillar, with which another node could spell out its secrets.
	Guarded bool

	// judged holds the verdicts on node groups within one expression, which may name each many times.
	judged map[string]Verdict
}

// Knowledge says how much of a node has been found out. Each step costs more than the one after it.
type Knowledge int

const (
	Everything Knowledge = iota
	NameAndPillar
	NameAndClasses
	NameOnly
)

// Verdict is the answer to an expression. Of two, the lesser is "and" and the greater "or".
type Verdict int

const (
	No Verdict = iota
	// Maybe means that the answer depends on what is not Known.
	Maybe
	Yes
)

// Judge is Matches for a node that is known only in part.
func (n Node) Judge(kind, expression string) (Verdict, error) {
	return n.judge(kind, expression, ":", 0)
}

func (n Node) judge(kind, expression, delimiter string, depth int) (Verdict, error) {
	switch {
	case kind == "compound":
		return n.matchCompound(expression, depth)
	case kind == "nodegroup":
		return n.matchNodegroup(expression, depth)
	case n.Guarded && (kind == "pillar_pcre" || kind == "pillar" && pattern.IsGlob(strings.TrimSuffix(expression, delimiter+"*"))):
		return No, fmt.Errorf("%q is a pattern, and a node may match the pillar of others only by whole values", expression)
	case n.Known > needs(kind):
		return Maybe, nil
	}
	if matched, err := n.matches(kind, expression, delimiter); !matched || err != nil {
		return No, err
	}
	return Yes, nil
}

func needs(kind string) Knowledge {
	switch kind {
	case "grain", "grain_pcre", "ipcidr":
		return Everything
	case "pillar", "pillar_pcre", "pillar_exact":
		return NameAndPillar
	case "classes", "applications":
		return NameAndClasses
	}
	return NameOnly
}

// Matches reports whether the node fits an expression of a kind such as glob, grain or compound.
func (n Node) Matches(kind, expression string) (bool, error) {
	return n.MatchesBy(kind, expression, ":")
}

// MatchesBy is Matches with another delimiter between the keys of grains and pillar.
func (n Node) MatchesBy(kind, expression, delimiter string) (bool, error) {
	verdict, err := n.judge(kind, expression, delimiter, 0)
	return verdict == Yes, err
}

func (n Node) matches(kind, expression, delimiter string) (bool, error) {
	switch kind {
	case "glob":
		return pattern.Glob(expression, n.ID), nil
	case "list":
		return slices.Contains(strings.Split(expression, ","), n.ID), nil
	case "pcre":
		return matchRegexp(expression, n.ID)
	case "grain", "grain_pcre":
		return matchData(n.Grains, expression, delimiter, kind)
	case "pillar", "pillar_pcre", "pillar_exact":
		return matchData(n.Pillar, expression, delimiter, kind)
	case "ipcidr":
		return n.matchAddress(expression)
	case "classes", "applications":
		return matchData(n.Pillar, "__reclass__:"+kind+":"+expression, ":", "pillar")
	case "range", "data":
		return false, fmt.Errorf("the matcher %s is %w", kind, args.ErrUnsupported)
	}
	return false, fmt.Errorf("unknown matcher %q", kind)
}

func matchRegexp(expression, text string) (bool, error) {
	compiled, err := pattern.Compile(expression, 0)
	if err != nil {
		return false, err
	}
	match, err := compiled.Match(text)
	return match != nil, err
}

func (n Node) matchAddress(expression string) (bool, error) {
	network, err := netip.ParsePrefix(expression)
	if address, addressErr := netip.ParseAddr(expression); addressErr == nil {
		network, err = netip.PrefixFrom(address, address.BitLen()), nil
	}
	if err != nil {
		return false, fmt.Errorf("%q is neither an address nor a network", expression)
	}
	grain := "ipv6"
	if network.Addr().Is4() {
		grain = "ipv4"
	}
	addresses, _ := value.Items(n.Grains.Field(grain))
	return slices.ContainsFunc(addresses, func(item value.Value) bool {
		address, err := netip.ParseAddr(value.Text(item))
		return err == nil && network.Contains(address)
	}), nil
}

func (n Node) matchNodegroup(name string, depth int) (Verdict, error) {
	group := n.Nodegroups.Field(name)
	if group == nil {
		return No, nil
	}
	if verdict, known := n.judged[name]; known {
		return verdict, nil
	}
	verdict, err := n.matchCompound(expressionOf(group), depth+1)
	if err != nil {
		return No, err
	}
	if n.judged != nil {
		n.judged[name] = verdict
	}
	return verdict, nil
}

func expressionOf(group value.Value) string {
	list, isList := group.(*value.List)
	if !isList {
		return value.Text(group)
	}
	words := value.Texts(list.Items)
	// A list of plain names or globs means any of them; otherwise it is the words of an expression.
	if slices.ContainsFunc(words, func(word string) bool { return isOperator(word) || strings.Contains(word, "@") }) {
		return strings.Join(words, " ")
	}
	return strings.Join(words, " or ")
}
