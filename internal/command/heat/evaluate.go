package heat

import (
	"errors"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// evaluator applies the functions in a part of a template, and collects what the outcome is made from.
type evaluator struct {
	reporter
	scope *scope
	from  []*step
	// inCondition selects the functions that conditions have.
	inCondition bool
	// laterKeys are the keys of the str_replace calls whose template is being evaluated.
	laterKeys []*value.Dict
}

func (s *scope) evaluator() *evaluator { return &evaluator{reporter: s.reporter, scope: s} }

func (e *evaluator) use(r result) value.Value {
	e.from = append(e.from, r.from...)
	return r.value
}

// apart evaluates an expression without counting what it is made from.
func (e *evaluator) apart(expression value.Value) result {
	inner := *e
	inner.from = nil
	v := inner.eval(expression)
	return result{v, inner.from}
}

// eval returns nil for an "if" that leaves its entry or item out.
func (e *evaluator) eval(expression value.Value) value.Value {
	switch expression := expression.(type) {
	case *value.List:
		list := value.NewList()
		for i, item := range expression.Items {
			if !e.spend(expression.Pos(i), 1, 0) {
				return failed()
			}
			item = e.eval(item)
			if item != nil {
				list.Append(item)
			}
		}
		return list
	case *value.Dict:
		if expression.Len() == 1 && e.isFunction(expression.Entries()[0]) {
			return e.call(expression.Entries()[0])
		}
		return e.mappingOf(expression)
	}
	return expression
}

func (e *evaluator) mappingOf(expression *value.Dict) *value.Dict {
	entries := make([]value.Entry, 0, expression.Len())
	for _, entry := range expression.Entries() {
		if !e.spend(entry.Pos, 1, 0) {
			break
		}
		item := e.apart(entry.Value)
		e.scope.origins[entryKey{entry.Pos, entry.Key}] = item.from
		entry.Value = e.use(item)
		if entry.Value != nil {
			entries = append(entries, entry)
		}
	}
	return value.DictOf(entries)
}

// lifetime returns the version that brought a function and the one that removed it, or nothing for other words.
func lifetime(name string) (since, until string) {
	switch name {
	case "get_param", "get_resource", "get_attr", "get_file", "list_join", "str_replace", "resource_facade":
		return icehouse, ""
	case "Ref", "Fn::GetAZs", "Fn::Join", "Fn::Split", "Fn::Replace", "Fn::Base64", "Fn::MemberListToMap", "Fn::ResourceFacade":
		return icehouse, juno
	case "Fn::Select":
		return icehouse, liberty
	case "repeat", "digest":
		return kilo, ""
	case "str_split":
		return liberty, ""
	case "map_merge":
		return mitaka, ""
	case "if", "yaql", "map_replace":
		return newton, ""
	case "filter", "str_replace_strict":
		return ocata, ""
	case "make_url", "list_concat", "list_concat_unique", "contains", "str_replace_vstrict":
		return pike, ""
	}
	return "", ""
}

func isOperator(name string) bool {
	return name == "equals" || name == "not" || name == "and" || name == "or"
}

func (e *evaluator) isFunction(entry value.Entry) bool {
	name := value.Text(entry.Key)
	since, _ := lifetime(name)
	if since > e.scope.template.version {
		e.reportf(functionTooNew, entry.Pos, "%s needs heat_template_version %s or later; here Heat takes it for data", name, since)
		return false
	}
	return since != "" || e.inCondition && isOperator(name)
}

func (e *evaluator) call(call value.Entry) value.Value {
	name := value.Text(call.Key)
	if _, until := lifetime(name); until != "" && until <= e.scope.template.version {
		e.reportf(invalidTemplate, call.Pos, "%s is not in heat_template_version %s or later", name, until)
		return failed()
	}
	if e.inCondition && !isOperator(name) && name != "get_param" && name != "yaql" && name != "contains" {
		e.reportf(invalidTemplate, call.Pos, "a condition cannot use %s", name)
		return failed()
	}
	v, err := e.apply(name, call)
	if errors.Is(err, errLongText{}) || errors.Is(err, errManyItems{}) {
		e.exceed(call.Pos, "%s: %w", name, err)
	} else if err != nil {
		e.reportf(invalidFunction, call.Pos, "%s %w", name, err)
	}
	// A text that is only handed on takes no further memory.
	isShared := isText(v) && (strings.HasPrefix(name, "get_") || name == "if")
	if err != nil || !e.spend(call.Pos, 1, 0) || !isShared && !e.charge(call.Pos, v) {
		return failed()
	}
	return v
}

func (e *evaluator) apply(name string, call value.Entry) (value.Value, error) {
	switch name {
	case "if":
		branches, _ := items(call.Value)
		if len(branches) == 2 && e.scope.template.version >= wallaby {
			branches = []value.Value{branches[0], branches[1], nil}
		}
		if len(branches) != 3 {
			return nil, errors.New("takes [condition, value if true, value if false]")
		}
		return e.choose(value.Entry{Key: call.Key, Value: branches[0], Pos: call.Pos}, branches[1], branches[2]), nil
	case "not", "and", "or":
		return e.combine(name, call)
	case "str_replace", "str_replace_strict", "str_replace_vstrict":
		return e.replace(name, call)
	}
	args := value.OrNone(e.eval(call.Value))
	if name == "Ref" {
		name = "get_resource"
		if e.scope.resource(value.Text(args)) == nil {
			name = "get_param"
		}
	}
	switch name {
	case "get_param":
		return e.parameter(args, call.Pos), nil
	case "get_resource", "get_attr":
		return e.refer(name, args, call.Pos)
	case "get_file":
		if _, isName := call.Value.(value.Str); !isName {
			return nil, errors.New("takes a file's name, written out")
		}
		if source := e.read(beside(call.Pos, value.Text(args)), call.Pos); source != nil {
			return value.Str(source.Text), nil
		}
		return inCloud("get_file"), nil
	case "resource_facade", "Fn::ResourceFacade":
		return e.facade(value.Text(args))
	case "yaql":
		e.reportf(notEvaluated, call.Pos, "yaql is not evaluated")
		return inCloud("yaql(not-evaluated)"), nil
	case "repeat":
		return e.repeat(args, call.Pos)
	}
	return applyPure(name, args, e.scope.template.version)
}

func (e *evaluator) parameter(args value.Value, pos diag.Pos) value.Value {
	given, path := head(args)
	name := value.Text(given)
	switch b := e.scope.bindings[name]; {
	case isOpaque(given):
		return derived("get_param", given)
	case b != nil:
		return pick(e.use(result{b.value, []*step{b.step}}), path, value.Str(""))
	case name == "OS::stack_name" && e.scope.parent != nil:
		return inCloud(e.scope.parent.path + "." + name)
	case name == "OS::stack_name" && e.Name != "":
		return value.Str(e.Name)
	case name == "OS::stack_name" || name == "OS::stack_id" || name == "OS::project_id":
		return inCloud(name)
	}
	e.unknown(unknownParameter, pos, "unknown parameter", name, e.scope.template.declared)
	return failed()
}

// target returns the evaluated resource of that name, or nil.
func (e *evaluator) target(name value.Value, pos diag.Pos) *resource {
	r := e.scope.resource(value.Text(name))
	if r == nil && !isOpaque(name) {
		e.unknown(unknownResource, pos, "unknown resource", value.Text(name), e.scope.template.resources)
	}
	// What is not created depends on nothing, so it closes no cycle.
	if r == nil || e.dormant || !r.create(pos) {
		return nil
	}
	return r
}

func (e *evaluator) refer(function string, args value.Value, pos diag.Pos) (value.Value, error) {
	name, path := head(args)
	if _, isList := args.(*value.List); isList && function == "get_resource" {
		return nil, errors.New("takes a resource's name")
	} else if !isList && function == "get_attr" {
		return nil, errors.New("takes [resource, attribute, ...]")
	}
	switch r := e.target(name, pos); {
	case r == nil:
		return inCloud(function), nil
	case r.off:
		e.reportf(unknownResource, pos, "the resource %s does not exist, because its condition is false", r.name)
		return failed(), nil
	case function == "get_attr":
		return e.attribute(r, path, pos), nil
	default:
		return e.use(r.id()), nil
	}
}

func (e *evaluator) facade(part string) (value.Value, error) {
	key := strings.ToLower(strings.Replace(part, "Policy", "_policy", 1))
	if e.scope.parent == nil || key != "metadata" && key != "update_policy" && key != "deletion_policy" {
		return nil, errors.New("takes metadata, update_policy or deletion_policy, in a nested template")
	}
	if entry := field(e.scope.parent.evaluated, key); entry.Key != nil {
		return e.use(result{entry.Value, e.scope.parent.origin(entry)}), nil
	} else if key == "deletion_policy" {
		return value.Str("Delete"), nil
	}
	return value.NewDict(), nil
}

// choose evaluates the branch that a condition selects, and checks the other. No condition is a true one.
func (e *evaluator) choose(condition value.Entry, ifTrue, ifFalse value.Value) value.Value {
	if condition.Key == nil {
		return e.eval(ifTrue)
	}
	verdict := e.condition(condition.Value, condition.Pos)
	if verdict == value.Bool(false) {
		ifTrue, ifFalse = ifFalse, ifTrue
	}
	unused := *e
	unused.dormant, unused.from = true, nil
	unused.eval(ifFalse)
	if isOpaque(verdict) {
		unused.eval(ifTrue)
		e.from = append(e.from, unused.from...)
		return inCloud("if")
	}
	return e.eval(ifTrue)
}

// condition returns a Bool, or an opaque value if the condition cannot be decided offline.
func (e *evaluator) condition(expression value.Value, pos diag.Pos) value.Value {
	inner := *e
	inner.inCondition, inner.from = true, nil
	verdict := reveal(inner.eval(expression))
	e.from = append(e.from, inner.from...)
	switch verdict := verdict.(type) {
	case value.Bool:
		return verdict
	case *opaque:
		if !verdict.Equal(failed()) {
			e.reportf(notEvaluated, pos, "the condition is not known offline, so its resources count as created")
		}
		return failed()
	case value.Str:
		if _, isComputed := expression.(*value.Dict); !isComputed || e.scope.template.conditions.Get(verdict) != nil {
			return e.namedCondition(string(verdict), pos)
		}
	}
	e.reportf(invalidFunction, pos, "a condition must be true, false or the name of one")
	return failed()
}

func (e *evaluator) namedCondition(name string, pos diag.Pos) value.Value {
	s := e.scope
	definition, known := field(s.template.conditions, name), s.conditions[name]
	switch {
	case definition.Key == nil:
		e.unknown(unknownCondition, pos, "unknown condition", name, s.template.conditions)
		return failed()
	case known == nil:
		known = &result{}
		s.conditions[name] = known
		own, verdict := s.evaluator(), value.Value(failed())
		e.follow(pos, func() { verdict = own.condition(definition.Value, definition.Pos) })
		*known = result{verdict, []*step{{pos: definition.Pos, what: "decides", name: name, from: own.from}}}
	case known.value == nil:
		e.reportf(dependencyCycle, pos, "the condition %s depends on itself, through this line", name)
		return failed()
	}
	return e.use(*known)
}

func (e *evaluator) combine(operator string, call value.Entry) (value.Value, error) {
	if operator == "not" {
		verdict := e.condition(call.Value, call.Pos)
		if known, ok := verdict.(value.Bool); ok {
			return !known, nil
		}
		return verdict, nil
	}
	operands, _ := items(call.Value)
	if len(operands) < 2 {
		return nil, errors.New("takes a list of two or more conditions")
	}
	decisive := value.Bool(operator == "or")
	var outcome value.Value = !decisive
	for _, operand := range operands {
		if verdict := e.condition(operand, call.Pos); outcome != decisive && verdict != !decisive {
			outcome = verdict
		}
	}
	return outcome, nil
}
