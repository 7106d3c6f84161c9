package storage

import (
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// ErrUnknownFact marks a parameter that still holds a mark such as <<node_control_ip>>.
var ErrUnknownFact = errors.New("only the node itself can tell")

// Facts answers the marks of class_mapping by name, such as node_os. An unknown one is nil.
type Facts func(name string) value.Value

// Classified is a node that the rules of class_mapping made.
type Classified struct {
	// File is the content of a node file.
	File *value.Dict
	// Unknown has a warning for each parameter that needs a fact which is not known.
	Unknown map[string]*diag.Error
}

// Classify applies storage's class_mapping to a full name. File is nil unless a rule gives it a class.
func Classify(storage *value.Dict, name string, given Facts) (Classified, error) {
	hostname, domain, _ := strings.Cut(name, ".")
	facts := given.named(name)
	node := classification{facts: facts, classes: value.NewList(), params: value.NewDict(), unknown: map[string]*diag.Error{}}
	for _, entry := range mappingAt(storage, "class_mapping").Entries() {
		rule, _ := entry.Value.(*value.Dict)
		matches, err := facts.satisfy(rule.Entry(value.Str("expression")))
		if err != nil {
			return Classified{}, err
		}
		if matches {
			node.addClasses(mappingAt(rule, "node_class"))
			node.addParams(mappingAt(rule, "node_param"))
		}
	}
	if node.classes.Len() == 0 {
		return Classified{}, nil
	}
	host := value.NewDict().With("name", value.Str(hostname)).With("domain", value.Str(domain)).
		With("classes", node.classes).With("params", node.params)
	return Classified{File: nodeFile(host), Unknown: node.unknown}, nil
}

// named adds the facts that a node's name holds.
func (f Facts) named(name string) Facts {
	hostname, domain, _ := strings.Cut(name, ".")
	return func(fact string) value.Value {
		switch fact {
		case "node_hostname":
			return value.Str(hostname)
		case "node_domain":
			return value.Str(domain)
		}
		return f(fact)
	}
}

// Samples makes up a name in domain for each rule that gives classes, unless it fits only a name that is taken.
// The error names the rules that ask for more than a name can tell.
func Samples(storage *value.Dict, domain string, given Facts, isTaken func(string) bool) ([]string, error) {
	var names []string
	var unmatched diag.List
	for _, entry := range mappingAt(storage, "class_mapping").Entries() {
		rule, _ := entry.Value.(*value.Dict)
		if mappingAt(rule, "node_class").Len() == 0 {
			continue
		}
		expression := rule.Entry(value.Str("expression"))
		name := sampleName(expression, domain, isTaken)
		switch matches, err := given.named(name).satisfy(expression); {
		case err != nil:
			unmatched.Add(err)
		case !matches:
			unmatched.Addf(expression.Pos, "no node is checked with the rule %s of class_mapping, which asks for more than a name", value.Text(entry.Key))
		case !isTaken(name):
			names = append(names, name)
		}
	}
	return names, unmatched.Err()
}

func sampleName(expression value.Entry, domain string, isTaken func(string) bool) string {
	full := func(hostname string) string { return strings.TrimSuffix(hostname+"."+domain, ".") }
	prefix := "node"
	for _, condition := range conditionsOf(expression) {
		if hostname, ok := strings.CutPrefix(condition, "<<node_hostname>>__equals__"); ok {
			return full(hostname)
		}
		if start, ok := strings.CutPrefix(condition, "<<node_hostname>>__startswith__"); ok {
			prefix = start
		}
	}
	for number := 1; ; number++ {
		if name := full(fmt.Sprintf("%s%03d", prefix, number)); !isTaken(name) {
			return name
		}
	}
}

func conditionsOf(expression value.Entry) []string {
	if list, ok := expression.Value.(*value.List); ok {
		return value.Texts(list.Items)
	}
	return []string{value.Text(expression.Value)}
}

type classification struct {
	facts   Facts
	classes *value.List
	params  *value.Dict
	unknown map[string]*diag.Error
}

func (c classification) addClasses(rule *value.Dict) {
	for _, key := range []string{"value_template", "value"} {
		list, ok := rule.Field(key).(*value.List)
		for i := 0; ok && i < list.Len(); i++ {
			class, _ := c.facts.fill(value.Text(list.Items[i]))
			c.classes.Items, c.classes.Places = append(c.classes.Items, value.Str(class)), append(c.classes.Places, list.Pos(i))
		}
	}
}

func (c classification) addParams(rules *value.Dict) {
	for _, entry := range rules.Entries() {
		rule, _ := entry.Value.(*value.Dict)
		name, unknown := value.Text(entry.Key), ""
		written := rule.Entry(value.Str("value"))
		if !value.Truth(written.Value) {
			written = rule.Entry(value.Str("value_template"))
			if !value.Truth(written.Value) {
				continue
			}
			var text string
			text, unknown = c.facts.fill(value.Text(written.Value))
			written.Value = value.Str(text)
		}
		c.params.Put(value.Entry{Key: entry.Key, Value: written.Value, Pos: written.Pos})
		delete(c.unknown, name)
		if unknown != "" {
			c.unknown[name] = diag.Errorf(written.Pos, "_param:%s needs <<%s>>, which %w", name, unknown, ErrUnknownFact).
				Note("give it with --set _param:" + name + "=VALUE")
		}
	}
}

// fill replaces the marks that it can, and names one that it cannot.
func (f Facts) fill(template string) (text, unknown string) {
	var filled strings.Builder
	for {
		before, rest, _ := strings.Cut(template, "<<")
		name, after, closed := strings.Cut(rest, ">>")
		if !closed {
			return filled.String() + template, unknown
		}
		if fact := f(name); fact != nil {
			filled.WriteString(before + value.Text(fact))
		} else {
			filled.WriteString(before + "<<" + name + ">>")
			unknown = name
		}
		template = after
	}
}

// satisfy reports whether all conditions of a rule hold. A rule without any always applies.
func (f Facts) satisfy(expression value.Entry) (bool, error) {
	all := true
	for _, condition := range conditionsOf(expression) {
		text, _ := f.fill(condition)
		switch parts := strings.Split(text, "__"); {
		case text == "all" || text == "":
		case len(parts) >= 3 && parts[1] == "startswith":
			all = all && strings.HasPrefix(parts[0], parts[2])
		case len(parts) >= 3 && parts[1] == "equals":
			all = all && parts[0] == parts[2]
		default:
			return false, diag.Errorf(expression.Pos, "cannot read the expression %s", condition).Note("write all, A__equals__B or A__startswith__B")
		}
	}
	return all, nil
}
