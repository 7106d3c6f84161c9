package iptables

import (
	"slices"
	"strings"

	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
)

// Rule is the arguments that follow a chain's name.
type Rule []string

// ParseRule reads a rule as a user or iptables-save writes it. The latter escapes even a single quote.
func ParseRule(text string) (Rule, error) {
	return shellwords.Split(strings.NewReplacer(`\\`, `\\`, `\'`, `'`).Replace(text))
}

func (r *Rule) DecodeArg(given value.Value) (err error) {
	*r, err = shellwords.Split(value.Text(given))
	return err
}

// String quotes as iptables-restore expects.
func (r Rule) String() string {
	words := slices.Clone(r)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\"'\\") || i > 0 && r[i-1] == "--comment" {
			words[i] = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + `"`
		}
	}
	return strings.Join(words, " ")
}

type option struct {
	negated bool
	name    string
	values  []string
}

func (o option) value() string { return strings.Join(o.values, " ") }

// takesText reports whether an option's value is free text, which may look like another option.
func takesText(name string) bool {
	return slices.Contains([]string{"comment", "log-prefix", "nflog-prefix", "ulog-prefix", "led-trigger-id"}, name)
}

func (r Rule) options() (options []option) {
	negated := false
	for _, word := range r {
		var last *option
		if len(options) > 0 {
			last = &options[len(options)-1]
		}
		isText := last != nil && last.values == nil && (takesText(last.name) || last.name == "string")
		switch {
		case word == "!" && !isText:
			negated = true
		case last == nil, strings.HasPrefix(word, "-") && !isText:
			options = append(options, option{negated: negated, name: fullName(strings.TrimLeft(word, "-"))})
			negated = false
		default:
			last.values = append(last.values, word)
		}
	}
	return options
}

// fullName gives all spellings of an option one name.
func fullName(name string) string {
	for _, names := range [][]string{
		{"source", "s", "src"}, {"destination", "d", "dst"}, {"in-interface", "i"}, {"out-interface", "o"},
		{"protocol", "p"}, {"jump", "j"}, {"goto", "g"}, {"match", "m"}, {"fragment", "f"},
		{"dport", "destination-port"}, {"sport", "source-port"}, {"dports", "destination-ports"},
		{"sports", "source-ports"}, {"ctstate", "state"}, {"to-ports", "to-port"},
	} {
		if slices.Contains(names, name) {
			return names[0]
		}
	}
	return name
}

// get returns the first value of the first option among names.
func get(options []option, names ...string) string {
	for _, o := range options {
		if slices.Contains(names, o.name) && len(o.values) > 0 {
			return o.values[0]
		}
	}
	return ""
}

// Expand returns the rules that iptables makes of one with several sources or destinations.
func (r Rule) Expand() []Rule {
	for i := 1; i < len(r); i++ {
		name := fullName(strings.TrimLeft(r[i-1], "-"))
		isAddress := strings.HasPrefix(r[i-1], "-") && (name == "source" || name == "destination")
		if !isAddress || !strings.Contains(r[i], ",") || i > 1 && r[i-2] == "!" {
			continue
		}
		var rules []Rule
		for address := range strings.SplitSeq(r[i], ",") {
			rules = append(rules, slices.Concat(r[:i], Rule{address}, r[i+1:]).Expand()...)
		}
		return rules
	}
	return []Rule{r}
}
