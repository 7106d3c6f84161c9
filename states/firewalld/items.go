package firewalld

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gosalt/internal/minion"
	"gosalt/internal/py/shellwords"
	"gosalt/modules/kit/sysconf"
	"gosalt/modules/network"
)

// checkNames refuses what would be no file's name in firewalld's folders.
func checkNames(what string, names ...string) error {
	for _, name := range names {
		if strings.ContainsAny(name, "/=") {
			return fmt.Errorf("%s cannot be called %q", what, name)
		}
	}
	return sysconf.OneWord(what, names...)
}

// checkNewName is for what firewalld may have to create.
func checkNewName(what, name string) error {
	odd := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_' && c != '-' }
	if strings.ContainsFunc(name, odd) {
		return fmt.Errorf("%s cannot be called %q; firewalld takes letters, digits, _ and -", what, name)
	}
	return sysconf.OneWord(what, name)
}

func checkLengths(what string, longest int, names ...string) error {
	for _, name := range names {
		if utf8.RuneCountInString(name) > longest {
			return fmt.Errorf("the name of %s has at most %d characters, and %s has more", what, longest, name)
		}
	}
	return nil
}

func checkPorts(ports []string) error {
	for _, port := range ports {
		span, protocol, _ := strings.Cut(port, "/")
		number, err := strconv.Atoi(span[strings.LastIndexByte(span, '-')+1:])
		hasPorts := slices.Contains([]string{"tcp", "udp", "sctp", "dccp"}, protocol)
		if span == "" || err == nil && number > 65535 || !hasPorts {
			return fmt.Errorf("%q is not a port such as 80/tcp or 5000-5010/udp", port)
		}
	}
	return nil
}

// coversPort allows for firewalld, which gives ports their numbers and merges ranges.
func coversPort(env *minion.Env) covering {
	return func(items []string, item string) bool {
		if slices.Contains(items, item) {
			return true
		}
		span, protocol, _ := strings.Cut(item, "/")
		var spans []string
		for _, other := range items {
			if otherSpan, found := strings.CutSuffix(other, "/"+protocol); found {
				spans = append(spans, network.Port(env, otherSpan))
			}
		}
		return network.MergePorts(spans) == network.MergePorts(append(spans, network.Port(env, span)))
	}
}

func coversText(items []string, item string) bool {
	return slices.ContainsFunc(items, func(other string) bool { return strings.EqualFold(item, other) })
}

// forward turns Salt's FROM:TO:PROTOCOL:ADDRESS into firewalld's spelling.
func forward(text string) (string, error) {
	parts := append(strings.SplitN(text, ":", 4), "", "", "")
	if checkPorts([]string{parts[0] + "/" + parts[2]}) != nil || parts[1] == "" && parts[3] == "" {
		return "", fmt.Errorf("%q is not a forwarding such as 80:8080:tcp or 80:80:tcp:192.0.2.1", text)
	}
	return fmt.Sprintf("port=%s:proto=%s:toport=%s:toaddr=%s", parts[0], parts[2], parts[1], parts[3]), nil
}

// coversRichRule allows for firewalld, which orders and quotes the parts of a rule in its own way.
func coversRichRule() covering {
	known := map[string]string{}
	meaning := func(rule string) string {
		if _, ok := known[rule]; !ok {
			known[rule] = richMeaning(rule)
		}
		return known[rule]
	}
	return func(items []string, item string) bool {
		return slices.ContainsFunc(items, func(other string) bool { return meaning(other) == meaning(item) })
	}
}

// richMeaning sorts the attributes, each with the element that it belongs to.
func richMeaning(rule string) string {
	words, err := shellwords.Split(rule)
	if err != nil {
		return rule
	}
	var parts []string
	element := ""
	for _, word := range words {
		name, text, isAttribute := strings.Cut(word, "=")
		switch {
		case word == "priority=0":
		case name == "family" || name == "priority":
			parts = append(parts, word)
		case strings.EqualFold(word, "not"):
			parts = append(parts, element+" not")
		case word == "limit":
			element += " limit"
		case !isAttribute:
			element = word
			parts = append(parts, word)
		case strings.HasSuffix(element, " limit") && strings.Contains(strings.TrimSuffix(text, "/"), "/"):
			parts = append(parts, element+" "+name+"="+text[:strings.IndexByte(text, '/')+2])
		case name == "mac":
			parts = append(parts, element+" "+strings.ToLower(word))
		default:
			parts = append(parts, element+" "+word)
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, "\n")
}
