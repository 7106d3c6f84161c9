package heat

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// Servers maps each server's path, such as workers/0/server, to its final properties.
func (s *Stack) Servers() *value.Dict {
	servers := value.NewDict()
	for _, server := range s.servers() {
		servers.With(server.path, s.secrets.Value(plain(server.properties)))
	}
	return servers
}

// WriteServers prints Servers as YAML, with the user data last and as the server gets it.
func (s *Stack) WriteServers(out io.Writer) error {
	for path, properties := range s.Servers().All() {
		properties, script := properties.(*value.Dict), ""
		if text := value.Text(properties.Field("user_data")); strings.Contains(text, "\n") {
			properties.Delete(value.Str("user_data"))
			ending := "-"
			if strings.HasSuffix(text, "\n") {
				ending = "+"
			}
			script = "  user_data: |2" + ending + "\n    " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n    ") + "\n"
		}
		text, err := pyyaml.Dump(value.NewDict().With(value.Text(path), properties), pyyaml.Options{KeepOrder: true, AllowUnicode: true, Width: -1})
		if err == nil {
			_, err = io.WriteString(out, diag.Printable(text+script))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Explanation says where one of the stack's parameters goes.
type Explanation struct {
	Parameter string  `json:"parameter"`
	Reaches   []Route `json:"reaches"`
	Misses    []Route `json:"misses"`
}

// Route is the way that a parameter takes to some servers or, if it misses them, where it stops.
type Route struct {
	Servers []string `json:"servers"`
	Steps   []string `json:"steps"`
}

// Explain follows a parameter into the properties and user data of every server.
func (s *Stack) Explain(name string) (*Explanation, error) {
	if s.root.bindings[name] == nil && s.defaults.Field(name) == nil {
		return nil, diag.Errorf(diag.Pos{}, "%s has no parameter %s", s.Template, name).Suggest(name, s.root.template.declared.Names())
	}
	explanation, t := &Explanation{name, []Route{}, []Route{}}, tracer{name, map[*step][]string{}}
	known := map[string]int{}
	add := func(routes *[]Route, server *resource, steps []string) {
		key := strings.Join(steps, "\n")
		if _, seen := known[key]; !seen {
			known[key], *routes = len(*routes), append(*routes, Route{Steps: steps})
		}
		route := &(*routes)[known[key]]
		route.Servers = append(route.Servers, server.path)
	}
	for _, server := range s.servers() {
		reached := false
		for _, property := range server.properties.Entries() {
			last := &step{pos: property.Pos.Or(server.pos), what: "ends in the server's", name: value.Text(property.Key), from: server.origin(property)}
			if steps := t.route(last); steps != nil {
				add(&explanation.Reaches, server, steps)
				reached = true
			}
		}
		if !reached {
			add(&explanation.Misses, server, t.stop(server))
		}
	}
	return explanation, nil
}

type tracer struct {
	name   string
	routes map[*step][]string
}

// route returns the shortest way from the parameter to a step, or nil.
func (t tracer) route(to *step) []string {
	route, known := t.routes[to]
	if known {
		return route
	}
	for _, before := range to.from {
		if way := t.route(before); way != nil && (route == nil || len(way) < len(route)) {
			route = way
		}
	}
	if route != nil || to.source && to.name == t.name {
		route = append(slices.Clip(route), fmt.Sprintf("%s: %s %s", to.pos, to.what, to.name))
	}
	t.routes[to] = route
	return route
}

// stop says where the parameter is lost on its way to a server.
func (t tracer) stop(server *resource) []string {
	var notes []string
	for inner := server; ; inner = inner.scope.parent {
		s := inner.scope
		carries := func(p *parameter) bool { return t.route(s.bindings[p.name].step) != nil }
		if s.parent != nil && !slices.ContainsFunc(s.template.parameters, carries) {
			if own := s.bindings[t.name]; own != nil && own.defaulted {
				notes = []string{fmt.Sprintf("%s: the default %s applies", own.step.pos, server.secrets.Text(brief(own.value)))}
			}
			continue
		}
		if inner == server {
			return []string{fmt.Sprintf("%s: %s has it, but no property of %s uses it", server.pos, s.template.name, server.label)}
		}
		return append([]string{fmt.Sprintf("%s: %s does not pass it", inner.pos, inner.label)}, notes...)
	}
}

// String returns the explanation for a person.
func (e *Explanation) String() string {
	var text strings.Builder
	write := func(verb string, routes []Route) {
		for _, route := range routes {
			fmt.Fprintf(&text, "%s %s %s\n    %s\n", e.Parameter, verb, strings.Join(route.Servers, ", "), strings.Join(route.Steps, "\n    "))
		}
	}
	write("reaches", e.Reaches)
	write("does not reach", e.Misses)
	if text.Len() == 0 {
		return "The stack has no servers\n"
	}
	return diag.Printable(text.String())
}
