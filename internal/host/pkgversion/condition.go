package pkgversion

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Condition is a version as a state writes it: 1.2-1, 1.2*, >=1.2 or ">=1.2,<2". The zero Condition takes any.
type Condition struct {
	terms []term
	// IgnoreEpoch overrides the default, by which only an exact version without an epoch ignores it.
	IgnoreEpoch *bool
}

type term struct{ operator, version string }

// ParseCondition reads a condition.
func ParseCondition(text string) (Condition, error) {
	var condition Condition
	if strings.TrimSpace(text) == "" {
		return condition, nil
	}
	for part := range strings.SplitSeq(text, ",") {
		part = strings.TrimSpace(part)
		rest := strings.TrimLeft(part, "<>=!")
		operator, version := canonical(part[:len(part)-len(rest)]), strings.TrimSpace(rest)
		if operator == "" || version == "" || strings.ContainsAny(version, "<>=! \t\n/") {
			return Condition{}, fmt.Errorf("%q is not a version such as 1.2-1, 1.2* or >=1.2", text)
		}
		condition.terms = append(condition.terms, term{operator, version})
	}
	return condition, nil
}

func canonical(operator string) string {
	switch operator {
	case "", "=", "==":
		return "="
	case "<<", ">>":
		return operator[:1]
	case "<>":
		return "!="
	case "<", "<=", ">", ">=", "!=":
		return operator
	}
	return ""
}

// Any reports whether every version meets c.
func (c Condition) Any() bool { return len(c.terms) == 0 }

// OrNewer returns c, widened to later versions if it names one version.
func (c Condition) OrNewer() Condition {
	if len(c.terms) == 1 && c.terms[0].operator == "=" {
		c.terms = []term{{">=", strings.TrimRight(c.terms[0].version, ".-*")}}
	}
	return c
}

// First returns the first of versions that meets c, or "".
func (c Condition) First(order Order, versions ...string) string {
	for _, version := range versions {
		if version != "" && !slices.ContainsFunc(c.terms, func(t term) bool { return !t.holds(order, version, c.IgnoreEpoch) }) {
			return version
		}
	}
	return ""
}

func (t term) holds(order Order, version string, ignoreEpoch *bool) bool {
	wanted := t.version
	ignore := !strings.ContainsAny(t.operator, "<>") && !strings.Contains(wanted, ":")
	if ignoreEpoch != nil {
		ignore = *ignoreEpoch
	}
	if ignore {
		version, wanted = WithoutEpoch(version), WithoutEpoch(wanted)
	}
	sign := order(version, wanted)
	switch t.operator {
	case "=", "!=":
		matched, _ := path.Match(wanted, version)
		return (matched || sign == 0) == (t.operator == "=")
	case "<", "<=":
		return sign < 0 || sign == 0 && t.operator == "<="
	}
	return sign > 0 || sign == 0 && t.operator == ">="
}

// Example makes up a version that meets c, for a preview that has no list of the real ones.
func (c Condition) Example(order Order) string {
	var examples []string
	for _, t := range c.terms {
		version := strings.NewReplacer("*", "0", "?", "0").Replace(t.version)
		examples = append(examples, strings.TrimRight(t.version, ".-*"), version, version+".1", version+"~")
	}
	examples = slices.DeleteFunc(examples, func(version string) bool { return strings.ContainsAny(version, "*?[") })
	return c.First(order, append(examples, "1.0")...)
}

// String returns the condition as it follows a package's name: =1.2 or >=1.2.
func (c Condition) String() string {
	parts := make([]string, len(c.terms))
	for i, t := range c.terms {
		parts[i] = t.operator + t.version
	}
	return strings.Join(parts, ",")
}
