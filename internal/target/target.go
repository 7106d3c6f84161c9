// Package target matches a node against Salt's targeting expressions.
package target

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/pattern"
	"gosalt/internal/value"
)

// Node is what expressions can ask about.
type Node struct {
	ID             string
	Grains, Pillar *value.Dict
	Nodegroups     *value.Dict
}

// Matches reports whether the node fits an expression of a kind such as glob, grain or compound.
func (n Node) Matches(kind, expression string) (bool, error) {
	return n.matches(kind, expression, ":", 0)
}

// MatchesBy is Matches with another delimiter between the keys of grains and pillar.
func (n Node) MatchesBy(kind, expression, delimiter string) (bool, error) {
	return n.matches(kind, expression, delimiter, 0)
}

func (n Node) matches(kind, expression, delimiter string, depth int) (bool, error) {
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
	case "compound":
		return n.matchCompound(expression, depth)
	case "nodegroup":
		return n.matchNodegroup(expression, depth)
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

func (n Node) matchNodegroup(name string, depth int) (bool, error) {
	group := n.Nodegroups.Field(name)
	list, isList := group.(*value.List)
	if !isList {
		if group == nil {
			return false, nil
		}
		return n.matchCompound(value.Text(group), depth+1)
	}
	words := value.Texts(list.Items)
	// A list of plain names or globs means any of them; otherwise it is the words of an expression.
	separator := " or "
	if slices.ContainsFunc(words, func(word string) bool { return isOperator(word) || strings.Contains(word, "@") }) {
		separator = " "
	}
	return n.matchCompound(strings.Join(words, separator), depth+1)
}
