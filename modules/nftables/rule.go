package nftables

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/minion"
	"gosalt/internal/py/ipaddr"
	"gosalt/internal/value"
	"gosalt/modules/network"
)

// Text is part of a rule, in nft's own language. A list becomes its items, with commas.
type Text string

func (t *Text) DecodeArg(given value.Value) error {
	var items []string
	if err := args.Decode(&items, given); err != nil {
		return err
	}
	*t = Text(strings.TrimSpace(strings.Join(items, ", ")))
	if strings.ContainsAny(string(*t), ";#\r\n") || strings.Count(string(*t), `"`)%2 != 0 {
		return fmt.Errorf("%q would end the rule: it has a ;, a #, a line break or an open quote", *t)
	}
	return nil
}

// Spec is a rule by its parts.
type Spec struct {
	Interface   Text        `salt:"if" doc:"The interface that a packet came in by."`
	Out         Text        `salt:"of" doc:"The interface that it leaves by."`
	Protocol    Text        `salt:"proto|protocol" doc:"Such as tcp."`
	State       Text        `salt:"connstate" doc:"The connection's states, such as established,related."`
	ICMPType    Text        `salt:"icmp-type" doc:"ICMP types."`
	ICMPv6Type  Text        `salt:"icmpv6-type" doc:"ICMPv6 types."`
	PacketType  Text        `salt:"pkttype" doc:"Such as broadcast."`
	Counter     value.Value `salt:"counter" doc:"Count the packets, unless this is false."`
	Source      Text        `salt:"source|saddr" doc:"Addresses or networks."`
	Destination Text        `salt:"destination|daddr" doc:"Addresses or networks."`
	DPort       Text        `salt:"dport|dports" doc:"Destination ports, or ranges."`
	SPort       Text        `salt:"sport|sports" doc:"Source ports, or ranges."`
	Jump        Text        `salt:"target|jump|j" doc:"The verdict or statement, such as accept, jump CHAIN or snat to."`
	RedirectTo  Text        `salt:"redirect-to|to-port|to-ports" doc:"The port to redirect to."`
	To          Text        `salt:"to-source|to-destination" doc:"The address for snat or dnat."`
	RejectWith  Text        `salt:"reject-with" doc:"How to reject, such as tcp reset."`
	Comment     string      `salt:"comment" doc:"The comment of a rule that is added."`
	_           args.Inert  `salt:"match"`
}

// Build keeps Salt's order of the parts, since any other makes another rule.
func (s Spec) Build(family Family) (string, error) {
	hasPorts := s.DPort != "" || s.SPort != ""
	switch {
	case hasPorts && s.Protocol == "":
		return "", errors.New("a rule with ports needs proto")
	case strings.ContainsAny(s.Comment, "\"\r\n"):
		return "", errors.New("comment: nft takes neither a double quote nor a line break")
	}
	var words []string
	add := func(selector string, text Text) {
		if strings.Contains(string(text), ",") && !strings.Contains(string(text), "{") {
			text = "{ " + text + " }"
		}
		if text != "" {
			words = append(words, selector, string(text))
		}
	}
	add("iifname", s.Interface)
	add("oifname", s.Out)
	if !hasPorts && s.ICMPType == "" && s.ICMPv6Type == "" {
		add("meta l4proto", s.Protocol)
	}
	add("ct state", Text(strings.ToLower(string(s.State))))
	add("icmp type", s.ICMPType)
	add("icmpv6 type", s.ICMPv6Type)
	add("meta pkttype", s.PacketType)
	if s.Counter != nil && s.Counter != value.Bool(false) {
		words = append(words, "counter")
	}
	add(header(family, s.Source)+" saddr", s.Source)
	add(header(family, s.Destination)+" daddr", s.Destination)
	add(string(s.Protocol)+" dport", Text(strings.ReplaceAll(string(s.DPort), ":", "-")))
	add(string(s.Protocol)+" sport", Text(strings.ReplaceAll(string(s.SPort), ":", "-")))
	words = append(words, s.verdict()...)
	if s.Comment != "" && len(words) > 0 {
		words = append(words, `comment "`+s.Comment+`"`)
	}
	return strings.Join(words, " "), nil
}

func header(family Family, address Text) string {
	if family == "ip6" || strings.Contains(string(address), ":") {
		return "ip6"
	}
	return "ip"
}

func (s Spec) verdict() []string {
	jump := string(s.Jump)
	known := strings.Fields("accept drop reject return continue queue log masquerade redirect snat dnat notrack")
	if lower := strings.ToLower(jump); slices.Contains(known, lower) {
		jump = lower
	}
	switch {
	case s.RedirectTo != "":
		return append(strings.Fields(strings.TrimSuffix(jump, "redirect")), "redirect to", string(s.RedirectTo))
	case s.RejectWith != "":
		return append(strings.Fields(strings.TrimSuffix(jump, "reject")), "reject with", string(s.RejectWith))
	case s.To != "":
		return append(strings.Fields(strings.TrimSuffix(jump, " to")), "to", string(s.To))
	}
	return strings.Fields(jump)
}

type meanings map[string]string

// meaning is a rule in a form that nft's listing of it shares. A comment makes no other rule.
func meaning(env *minion.Env, rule string) string {
	known := minion.Remember[meanings](env)
	if *known == nil {
		*known = meanings{}
	}
	if found, ok := (*known)[rule]; ok {
		return found
	}
	text, _, _ := strings.Cut(rule, ` comment "`)
	text = strings.NewReplacer(`"`, "", "{", " ", "}", " ").Replace(text)
	text = strings.NewReplacer(
		", ", ",", " ,", ",", "meta iifname", "iifname", "meta oifname", "oifname", "redirect to :", "redirect to ",
		"with icmp type", "with icmp", "with icmpv6 type", "with icmpv6", "with icmpx type", "with icmpx",
	).Replace(strings.Join(strings.Fields(text), " "))
	words := strings.Fields(text)
	if at := slices.Index(words, "counter"); at >= 0 && len(words) > at+4 && words[at+1] == "packets" {
		words = slices.Delete(words, at+1, at+5)
	}
	for i := 1; i < len(words); i++ {
		words[i] = spellSet(env, words[i-1], strings.Split(words[i], ","))
	}
	(*known)[rule] = strings.Join(words, " ")
	return (*known)[rule]
}

func spellSet(env *minion.Env, selector string, items []string) string {
	for i, item := range items {
		prefix, err := ipaddr.ParseInterface(item)
		switch {
		case err == nil:
			items[i] = prefix.Masked().String()
		case selector == "l4proto":
			items[i] = network.Protocol(env, item)
		case selector == "dport" || selector == "sport":
			items[i] = network.Port(env, item)
		}
	}
	if selector == "dport" || selector == "sport" {
		return network.MergePorts(items)
	}
	slices.Sort(items)
	return strings.Join(slices.Compact(items), ",")
}
