package module

import (
	"context"
	"fmt"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/states"
	"gosalt/states/kit/step"
)

// describer is a minion.Caller that knows its functions' arguments. For a function whose arguments it
// does not know, it returns nil.
type describer interface {
	Parameters(name string) []*args.Parameter
}

// planNamed is the older syntax, in which name is the function.
func (r *Run) planNamed(env *states.Env) (states.Plan, error) {
	if err := available(env, r.Name); err != nil {
		return states.Plan{}, err
	}
	arguments, warnings, err := r.namedArguments(env)
	if err != nil {
		return states.Plan{}, err
	}
	return states.Plan{
		Preview: states.Report{Comment: "Module function " + r.Name + " is set to execute", Changes: step.Change("function", r.Name), Warnings: warnings},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			result, err := env.Call(ctx, h, r.Name, arguments)
			if err != nil {
				return states.Report{}, err
			}
			if failed(result) {
				err = fmt.Errorf("%s reported a failure", r.Name)
			}
			return states.Report{Comment: "Module function " + r.Name + " executed", Changes: value.NewDict().With("ret", result), Warnings: warnings}, err
		},
	}, nil
}

// namedArguments leaves out, with a warning, the keys that the function does not declare. Salt drops them too.
func (r *Run) namedArguments(env *states.Env) (arguments value.Args, warnings []string, err error) {
	var parameters []*args.Parameter
	if functions, ok := env.Functions.(describer); ok {
		parameters = functions.Parameters(r.Name)
	}
	keywords := value.NewDict()
	var rest *value.List
	for _, entry := range r.Arguments.Entries() {
		name := value.Text(entry.Key)
		if slices.Contains([]string{"m_name", "m_fun", "m_names", "m_state", "m_saltenv"}, name) {
			name = name[len("m_"):]
		}
		var ok bool
		switch kind, declared := kindOf(parameters, name); {
		case kind == args.Rest:
			rest, ok = entry.Value.(*value.List)
			if !ok {
				return arguments, nil, diag.Errorf(entry.Pos, "%s must be a list", name)
			}
		case kind == args.Extra:
			extra, ok := entry.Value.(*value.Dict)
			if !ok {
				return arguments, nil, diag.Errorf(entry.Pos, "%s must be a mapping", name)
			}
			value.Update(keywords, extra, false)
		case declared, parameters == nil:
			keywords.Put(value.Entry{Key: value.Str(name), Value: entry.Value, Pos: entry.Pos})
		default:
			warnings = append(warnings, fmt.Sprintf("%s has no argument %s, so it is left out", r.Name, name))
		}
	}
	if rest != nil {
		arguments.Positional = append(takeLeading(parameters, keywords), rest.Items...)
	}
	arguments.Keywords = keywords
	return arguments, warnings, nil
}

// kindOf knows Python's usual names for *args and **kwargs too.
func kindOf(parameters []*args.Parameter, name string) (kind args.Kind, declared bool) {
	for _, parameter := range parameters {
		if slices.Contains(parameter.Names, name) {
			return parameter.Kind, true
		}
	}
	switch name {
	case "args":
		return args.Rest, true
	case "kwargs":
		return args.Extra, true
	}
	return args.Ordinary, false
}

// takeLeading moves out of keywords the arguments that stand before *args.
func takeLeading(parameters []*args.Parameter, keywords *value.Dict) []value.Value {
	var leading []value.Value
	for _, parameter := range parameters {
		switch parameter.Kind {
		case args.Rest:
			return leading
		case args.Ordinary:
			var given value.Value
			for _, name := range slices.Backward(parameter.Names) {
				if found := keywords.Delete(value.Str(name)); found != nil {
					given = found
				}
			}
			leading = append(leading, value.OrNone(given))
		}
	}
	return nil
}
