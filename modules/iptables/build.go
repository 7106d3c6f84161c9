package iptables

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
	"gosalt/modules/kit/sysconf"
)

// builder takes options out of the keywords, and puts them into the rule.
type builder struct {
	keywords *value.Dict
	rule     Rule
	faults   diag.List
}

// Build makes a rule of keywords. Its matches are in Salt's order, because iptables takes any other for another rule.
func Build(keywords *value.Dict) (Rule, error) {
	b := &builder{keywords: keywords.Copy()}
	b.move("if", "-i")
	b.move("of", "-o")
	isPolicy := b.keywords.Field("match") == value.Str("policy")
	if !isPolicy && b.keywords.Field("proto") != nil {
		b.keywords.With("protocol", b.keywords.Delete(value.Str("proto")))
	}
	b.move("protocol", "-p")
	b.move("p", "-p")
	b.addMatches()
	b.moveWith("state", "connstate", "--state")
	b.moveWith("state", "state", "--state")
	b.move("dport", "--dport")
	b.move("sport", "--sport")
	b.moveWith("multiport", "dports", "--dports")
	b.moveWith("multiport", "sports", "--sports")
	b.moveWith("comment", "comment", "--comment")
	if set := b.keywords.Field("set"); set != nil && set != value.Bool(true) && value.Truth(set) {
		b.move("set", "--match-set")
	}
	b.addRest()
	b.faults.Add(sysconf.OneLine("a rule", b.rule...))
	options := b.rule.options()
	if get(options, "dport", "sport", "dports", "sports") != "" && get(options, "protocol") == "" {
		b.faults.Add(errors.New("a rule with ports needs a protocol"))
	}
	return b.rule, b.faults.Err()
}

func (b *builder) list(key string) (items []string) {
	entry := b.keywords.Entry(value.Str(key))
	if given := b.keywords.Delete(value.Str(key)); given != nil && value.Truth(given) {
		if err := args.Decode(&items, given); err != nil {
			b.faults.Addf(entry.Pos, "%s: %w", key, err)
		}
	}
	return items
}

func (b *builder) addMatches() {
	for match := range strings.SplitSeq(strings.Join(b.list("match"), ","), ",") {
		match = strings.TrimSpace(match)
		if match == "" {
			continue
		}
		b.faults.Add(b.put("match", "-m", value.Str(match)))
		if slices.Contains([]string{"pknock", "quota2", "recent"}, match) {
			b.move("name_", "--name")
		}
	}
	b.move("proto", "--proto")
	for _, set := range b.list("match-set") {
		b.rule = append(b.rule, "-m", "set")
		b.faults.Add(b.put("match-set", "--match-set", value.Str(set)))
	}
}

// addRest keeps the order of the other options. A match takes its own anywhere after its name, and so does
// a target; so the jump goes before the first that may be the target's.
func (b *builder) addRest() {
	jump := func() {
		b.move("target", "--jump")
		b.move("jump", "--jump")
		b.move("j", "--jump")
	}
	if b.keywords.Field("target") != nil {
		b.keywords.Delete(value.Str("jump"))
	}
	selectors := strings.Fields(`source destination in-interface out-interface match dport sport dports sports
		ctstate icmp-type icmpv6-type limit limit-burst syn tcp-flags uid-owner gid-owner`)
	for _, key := range slices.Collect(b.keywords.Names()) {
		if key == "target" || key == "jump" || key == "j" {
			continue
		}
		if !slices.Contains(selectors, fullName(key)) {
			jump()
		}
		b.faults.Add(sysconf.OneWord("an option", key))
		if len(key) == 1 {
			b.move(key, "-"+key)
		} else {
			b.move(key, "--"+strings.TrimSuffix(key, "_"))
		}
	}
	jump()
}

// moveWith is move for an option that needs a match.
func (b *builder) moveWith(match, key, flag string) {
	given := b.keywords.Field(key)
	if given == nil || given == value.Bool(false) {
		return
	}
	loads := func(o option) bool { return o.name == "match" && o.value() == match }
	if !slices.ContainsFunc(b.rule.options(), loads) {
		b.rule = append(b.rule, "-m", match)
	}
	b.move(key, flag)
}

func (b *builder) move(key, flag string) {
	entry := b.keywords.Entry(value.Str(key))
	if given := b.keywords.Delete(value.Str(key)); given != nil {
		if err := b.put(key, flag, given); err != nil {
			b.faults.Addf(entry.Pos, "%s: %w", key, err)
		}
	}
}

func (b *builder) put(key, flag string, given value.Value) error {
	switch {
	case given == value.Bool(false):
		return nil
	case takesText(key):
		b.rule = append(b.rule, flag, unquoted(value.Text(given)))
		return nil
	case value.IsNone(given), given == value.Bool(true), given == value.Str(""):
		if needsValue(key) {
			return errors.New("it needs a value; left out, the rule would match more than was meant")
		}
		b.rule = append(b.rule, flag)
		return nil
	}
	var items []string
	if err := args.Decode(&items, given); err != nil {
		return err
	}
	negated := false
	for i, item := range items {
		items[i] = withoutNegation(item)
		negated = negated || items[i] != item
	}
	words, err := shellwords.Split(strings.Join(items, ","))
	if err != nil {
		return err
	}
	if negated {
		b.rule = append(b.rule, "!")
	}
	b.rule = append(append(b.rule, flag), words...)
	return nil
}

func needsValue(key string) bool {
	names := `if of source destination in-interface out-interface protocol dport sport dports sports
		connstate jump target`
	return slices.Contains(strings.Fields(names), fullName(key))
}

// unquoted reads text as Salt does, between double quotes, unless that would split it.
func unquoted(text string) string {
	if words, err := shellwords.Split(`"` + text + `"`); err == nil && len(words) == 1 {
		return words[0]
	}
	if words, err := shellwords.Split(text); err == nil && len(words) == 1 {
		return words[0]
	}
	return text
}

func withoutNegation(text string) string {
	if rest, found := strings.CutPrefix(text, "!"); found {
		return strings.TrimSpace(rest)
	}
	rest, found := strings.CutPrefix(text, "not")
	if !found || rest == "" || unicode.IsLetter(rune(rest[0])) || rest[0] == '_' || rest[0] == '-' {
		return text
	}
	return strings.TrimSpace(rest)
}
