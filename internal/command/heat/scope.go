package heat

import (
	"fmt"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// scope is one use of a template: the stack itself, or a nested one.
type scope struct {
	reporter
	template *template
	// parent is the resource that nests it.
	parent     *resource
	bindings   map[string]*binding
	resources  map[string]*resource
	conditions map[string]*result
	outputs    map[string]result
	// origins holds what each entry of an evaluated mapping was made from.
	origins map[entryKey][]*step
}

type entryKey struct {
	pos diag.Pos
	key value.Value
}

// step is a stage on a value's way from a parameter to a server.
type step struct {
	pos        diag.Pos
	what, name string
	from       []*step
	// source marks where a value enters the stack, under the parameter's name.
	source bool
}

// result is a value and what it was made from.
type result struct {
	value value.Value
	from  []*step
}

// binding is a parameter's value in one scope.
type binding struct {
	*parameter
	value value.Value
	step  *step
	// alias is the stack's parameter that this is, handed down unchanged.
	alias string
	// defaulted says that nothing gave it a value.
	defaulted bool
}

func newScope(stack *Stack, t *template, parent *resource) *scope {
	s := &scope{
		reporter: reporter{Stack: stack}, template: t, parent: parent, bindings: map[string]*binding{}, resources: map[string]*resource{},
		conditions: map[string]*result{}, outputs: map[string]result{}, origins: map[entryKey][]*step{},
	}
	if parent != nil {
		s.reporter = parent.reporter
	}
	return s
}

func (s *scope) bindEnvironment() {
	for _, entry := range s.parameters.Entries() {
		if s.template.declared.Get(entry.Key) == nil {
			s.unknown(unknownParameter, entry.Pos, s.template.name+" has no parameter", value.Text(entry.Key), s.template.declared)
		}
	}
	for _, p := range s.template.parameters {
		p.hidden = p.hidden || s.handedToHidden[p.name]
		if p.hidden {
			s.hiddenLines[p.pos] = true
		}
		b := s.bind(p, field(s.parameters, p.name), convert)
		b.alias, b.step.source = p.name, true
		if b.defaulted && value.IsNone(p.fallback.Value) {
			s.report(missingParameter, diag.Errorf(p.pos, "the parameter %s has no value", p.name).Note("set it in an environment, or with --parameter"))
		}
	}
}

// bind gives a parameter the value that is passed or, without one, a default.
func (s *scope) bind(p *parameter, passed value.Entry, convertPassed func(string, value.Value) (value.Value, error)) *binding {
	b := &binding{parameter: p, step: &step{pos: passed.Pos.Or(p.pos), what: "sets", name: p.name}}
	s.bindings[p.name] = b
	switch shared := field(s.defaults, p.name); {
	case passed.Value != nil && (s.parent != nil || passed.Value != value.None):
		b.value = s.accept(p, passed, convertPassed, p.hidden)
	case !value.IsNone(shared.Value):
		b.value, b.step.pos, b.step.source = s.accept(p, shared, convert, p.hidden), shared.Pos, true
	case !value.IsNone(p.fallback.Value):
		b.value, b.step.pos, b.step.what, b.defaulted = s.accept(p, p.fallback, convert, p.hidden), p.fallback.Pos, "has the default of", true
	default:
		b.value, b.defaulted = failed(), true
	}
	s.spend(p.pos, 1, 0)
	return b
}

// bindProperties gives a nested template what its call site passes.
func (s *scope) bindProperties(call *resource) {
	for _, entry := range call.properties.Entries() {
		if s.template.declared.Get(entry.Key) == nil {
			s.unknown(unknownProperty, entry.Pos.Or(call.pos), s.template.name+" has no parameter", value.Text(entry.Key), s.template.declared)
		}
	}
	for _, p := range s.template.parameters {
		passed := field(call.properties, p.name)
		if passed.Key == nil && call.uncertain {
			passed.Value = inCloud(call.path + "." + p.name)
		}
		b := s.bind(p, passed, convertProperty)
		if passed.Value == nil {
			s.checkOmission(call, b)
			continue
		}
		b.step.what, b.step.from = "passes", call.origin(passed)
		for _, outer := range call.scope.bindingsOf(b.step.from) {
			if value.Equal(reveal(outer.value), reveal(b.value)) {
				b.alias = outer.alias
			}
		}
		if p.hidden && b.alias != "" && !s.root.bindings[b.alias].hidden {
			s.handedToHidden[b.alias] = true
		}
	}
}

// bindingsOf returns the parameters that steps stand for.
func (s *scope) bindingsOf(steps []*step) []*binding {
	var found []*binding
	for _, step := range steps {
		if b := s.bindings[step.name]; b != nil && b.step == step {
			found = append(found, b)
		}
	}
	return found
}

// checkOmission judges a parameter that a call site does not pass.
func (s *scope) checkOmission(call *resource, b *binding) {
	fix := ""
	if call.scope.bindings[b.name] != nil {
		fix = fmt.Sprintf("add to its properties: %s: { get_param: %[1]s }", b.name)
	}
	if b.defaulted && value.IsNone(b.fallback.Value) {
		s.report(missingParameter, diag.Errorf(call.pos, "%s does not pass %s, which %s requires", call.label, b.name, s.template.name).
			Note("declared at "+b.pos.String()).Note(fix))
		return
	}
	for outer := call; outer != nil; outer = outer.scope.parent {
		own := outer.scope.bindings[b.name]
		if own == nil {
			continue
		}
		if b.defaulted || !value.Equal(reveal(own.value), reveal(b.value)) {
			gets, has := b.value, own.value
			if (b.hidden || own.hidden) && !s.ShowSecrets {
				gets, has = hide(gets), hide(has)
			}
			s.report(defaultFallback, diag.Errorf(call.pos, "%s does not pass %s, so it gets the default %s, while %s has %s",
				call.label, b.name, brief(gets), outer.scope.template.name, brief(has)).Note("the default is at "+b.step.pos.String()).Note(fix))
		}
		return
	}
}

// evaluate works out every part of the template, whether or not a server needs it.
func (s *scope) evaluate() {
	for _, entry := range s.template.conditions.Entries() {
		s.evaluator().condition(entry.Key, entry.Pos)
	}
	for name := range s.template.resources.Names() {
		s.resource(name).create(diag.Pos{})
	}
	for _, entry := range s.template.outputs.Entries() {
		fields, e := s.fields(entry, "description value condition"), s.evaluator()
		s.spend(entry.Pos, 1, 0)
		if fields != nil && fields.Field("value") == nil {
			s.reportf(invalidTemplate, entry.Pos, "the output %s has no value", value.Text(entry.Key))
		}
		output := e.choose(field(fields, "condition"), value.OrNone(fields.Field("value")), value.None)
		s.outputs[value.Text(entry.Key)] = result{value.OrNone(output), []*step{{pos: entry.Pos, what: "outputs", name: value.Text(entry.Key), from: e.from}}}
	}
}

// resource returns nil if the template has none of that name.
func (s *scope) resource(name string) *resource {
	if known := s.resources[name]; known != nil {
		return known
	}
	entry := field(s.template.resources, name)
	if entry.Key == nil {
		// YAML gives a name such as 0 as a number.
		for _, other := range s.template.resources.Entries() {
			if !isText(other.Key) && value.Text(other.Key) == name {
				entry = other
			}
		}
	}
	if entry.Key != nil {
		s.resources[name] = newResource(s, s.parent, name, entry)
	}
	return s.resources[name]
}

func (s *scope) servers() []*resource {
	var servers []*resource
	for name := range s.template.resources.Names() {
		servers = append(servers, s.resource(name).servers...)
	}
	return servers
}
