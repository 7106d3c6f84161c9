package pybridge

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion/python"
	"gosalt/internal/value"
	"gosalt/states"
)

// pythonState is a state function from a formula's _states, or a borrowed one.
type pythonState struct {
	Arguments *value.Dict `salt:"kwargs,extra"`

	name    string
	library *States
	// offer is zero for a formula's own.
	offer python.Offer
}

func (s *pythonState) isBorrowed() bool { return s.offer.Package != "" }

// IsPython reports whether a state, which may be nil, runs in Python.
func IsPython(state states.State) bool {
	_, is := state.(interface{ isBorrowed() bool })
	return is
}

// pythonWatcher is one whose module has a mod_watch.
type pythonWatcher struct{ pythonState }

func (s *pythonState) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	if !s.overrides(ctx, env, s.name) {
		state, err := s.library.bindBuiltin(s.name, value.Args{Keywords: s.Arguments})
		if err != nil {
			return states.Plan{}, err
		}
		return state.Plan(ctx, env)
	}
	return s.plan(ctx, env, s.name)
}

func (s *pythonWatcher) React(ctx context.Context, env *states.Env) (states.Plan, error) {
	if name := env.Module + ".mod_watch"; s.overrides(ctx, env, name) {
		return s.plan(ctx, env, name)
	}
	state, err := s.library.bindBuiltin(s.name, value.Args{Keywords: s.Arguments})
	if watcher, ok := state.(states.Watcher); ok && err == nil {
		return watcher.React(ctx, env)
	}
	return states.Plan{}, err
}

// overrides is false if gosalt has the state too, and the formula's module does not give the function here.
func (s *pythonState) overrides(ctx context.Context, env *states.Env, function string) bool {
	if _, isBuiltin := s.library.builtin[s.name]; !isBuiltin {
		return true
	}
	functions := libraryOf(env.Env)
	err := functions.runner.Load(ctx, functions.querying(env.Env), python.States, function)
	return !errors.Is(err, python.ErrUnavailable)
}

// plan calls the function once. Python cannot act on an overlay, so a simulation asks it for its preview.
// Opaquely is what keeps Apply off an overlay.
func (s *pythonState) plan(ctx context.Context, env *states.Env, function string) (states.Plan, error) {
	plan := states.Plan{Apply: func(ctx context.Context, h host.Host) (report states.Report, err error) {
		err = opaquely(env.Env, h, func() (err error) {
			report, _, err = s.call(ctx, env, h, function, false)
			return err
		})
		return report, err
	}}
	if env.View().RunMode().IsReal() {
		return plan, nil
	}
	preview, pending, err := s.call(ctx, env, env.Host(), function, true)
	plan.Preview = preview
	if !pending {
		plan.Apply = nil
	}
	return plan, err
}

// stateReturn is what a state function returns in Salt.
type stateReturn struct {
	Result   value.Value `salt:"result,required"`
	Changes  *value.Dict `salt:"changes,required"`
	Comment  value.Value `salt:"comment,required"`
	Warnings []string    `salt:"warnings"`
}

func (s *pythonState) call(ctx context.Context, env *states.Env, h host.Host, function string, test bool) (report states.Report, pending bool, err error) {
	functions, own := libraryOf(env.Env), *env
	own.Env = env.On(h)
	own.Siblings = nil
	own.Neighbours = unfollowed{env.Neighbours}
	scope := functions.scope(own.Env, h)
	runner := functions.runner
	if s.isBorrowed() {
		runner = functions.borrowed
		scope = functions.borrowing(own.Env, h)
		report.Warnings = []string{borrowedFrom(s.name, s.offer)}
	}
	scope.Test = test
	scope.Builtins[python.States] = builtinStates{
		library: functions, env: &own, host: h, test: test, forBorrowed: s.isBorrowed(),
	}
	answer, err := runner.State(ctx, scope, function, s.Arguments, s.low(env))
	if err != nil {
		return report, false, err
	}
	var returned stateReturn
	fields, _ := answer.(*value.Dict)
	if err := args.Pick(&returned, fields); err != nil {
		return report, false, fmt.Errorf("%s must return a dictionary with result, comment and a dictionary of changes", function)
	}
	report.Comment = value.Text(returned.Comment)
	report.Changes = returned.Changes
	report.Warnings = append(report.Warnings, returned.Warnings...)
	if lines, ok := returned.Comment.(*value.List); ok {
		report.Comment = strings.Join(value.Texts(lines.Items), "\n")
	}
	if !value.IsNone(returned.Result) && !value.Truth(returned.Result) {
		err, report.Comment = errors.New(report.Comment), ""
	}
	return report, value.IsNone(returned.Result) || report.Changes.Len() > 0, err
}

// low is the state as Salt's __low__ has it.
func (s *pythonState) low(env *states.Env) *value.Dict {
	low := env.Arguments.Copy()
	for _, entry := range s.Arguments.Entries() {
		low.Put(entry)
	}
	return low.With("state", value.Str(env.Module)).With("fun", value.Str(env.Function)).With("sfun", value.Str(env.Function)).
		With("__id__", value.Str(env.ID)).With("__sls__", value.Str(env.SLS)).With("__env__", value.Str(env.Saltenv))
}

func (l *States) bindBuiltin(name string, arguments value.Args) (states.State, error) {
	definition, err := l.builtinState(name)
	if err != nil {
		return nil, err
	}
	return bind(definition, arguments)
}

func bind(definition states.Definition, arguments value.Args) (states.State, error) {
	state := definition.New()
	if _, err := args.BindKnown(state, arguments); err != nil {
		return nil, fmt.Errorf("%s: %w", definition.Name, err)
	}
	return state, nil
}

// builtinStates is Python's __states__.
type builtinStates struct {
	library *Functions
	env     *states.Env
	host    host.Host
	test    bool
	// forBorrowed leaves out borrowed states, which such code finds by itself.
	forBorrowed bool
}

func (b builtinStates) definition(name string) (states.Definition, error) {
	definition, err := b.library.states.builtinState(name)
	if err != nil && !b.forBorrowed {
		return b.library.borrowedState(name, err)
	}
	return definition, err
}

func (b builtinStates) Find(name string) error {
	_, err := b.definition(name)
	return err
}

func (b builtinStates) Names() []string { return slices.Collect(maps.Keys(b.library.states.builtin)) }

func (b builtinStates) Call(ctx context.Context, name string, arguments value.Args) (value.Value, error) {
	definition, err := b.definition(name)
	if err != nil {
		return nil, err
	}
	if len(arguments.Positional) == 1 {
		// A state in Python takes only keywords.
		keywords := arguments.Keywords.Copy().With("name", arguments.Positional[0])
		arguments = value.Args{Keywords: keywords}
	}
	state, err := bind(definition, arguments)
	if err != nil {
		return nil, err
	}
	env := *b.env
	env.Module, env.Function, _ = strings.Cut(name, ".")
	env.Arguments = arguments.Keywords.Copy()
	if len(arguments.Positional) > 0 {
		env.Arguments.With("name", arguments.Positional[0])
	}
	env.Name = value.Text(env.Arguments.Field("name"))
	report, result, err := b.run(ctx, state, &env)
	if errors.Is(err, host.ErrDeferred) {
		return nil, err
	} else if err != nil {
		result, report.Comment = value.Bool(false), report.Summary(err)
	}
	return value.NewDict().With("name", value.Str(env.Name)).With("result", result).
		With("changes", report.Changes.Copy()).With("comment", value.Str(report.Comment)), nil
}

func (b builtinStates) run(ctx context.Context, state states.State, env *states.Env) (states.Report, value.Value, error) {
	plan, err := state.Plan(ctx, env)
	if err == nil && plan.Record != nil {
		err = plan.Record(b.host)
	}
	if err != nil || plan.Apply == nil {
		return plan.Preview, value.Bool(true), err
	}
	report, err := plan.Apply(ctx, b.host)
	if b.test && (err == nil || errors.Is(err, host.ErrDeferred)) {
		return plan.Preview, value.None, nil
	}
	return report, value.Bool(true), err
}

// unfollowed serves a state that Python calls, and so may do anything after.
type unfollowed struct{ states.Neighbours }

func (unfollowed) Following() iter.Seq[states.State] { return slices.Values([]states.State{}) }
