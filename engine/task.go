package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gosalt/engine/high"
	"gosalt/engine/low"
	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/states"
)

// Library finds state functions. For one that Salt has and gosalt lacks, the error matches args.ErrUnsupported.
type Library interface {
	State(name string) (states.Definition, error)
}

// Globals are the arguments that every state takes, besides its requisites.
type Globals struct {
	Onlyif         value.Value `salt:"onlyif" doc:"Commands or functions that must all succeed for the state to run."`
	Unless         value.Value `salt:"unless" doc:"Commands or functions that keep the state from running if they all succeed."`
	Creates        []string    `salt:"creates" doc:"Paths that keep the state from running if they all exist."`
	CheckCmd       []string    `salt:"check_cmd" doc:"Commands that decide the result once the state has run."`
	CmdOptsExclude []string    `salt:"cmd_opts_exclude" doc:"Arguments, such as cwd, that the commands of onlyif and unless do not take over."`
	Retry          *Retry      `salt:"retry" doc:"Run again after a failure: true, or a mapping of attempts, interval, splay and until."`
	Failhard       *bool       `salt:"failhard" doc:"End the run if this state fails."`
	Parallel       bool        `salt:"parallel" doc:"Let later states run while this one waits for a command or a download."`
	Runas          string      `salt:"runas" doc:"The user that runs the state's commands."`
	Umask          *host.Mode  `salt:"umask" doc:"The umask for the state's commands and new files."`
	Saltenv        string      `salt:"saltenv|__env__" doc:"The environment that salt:// sources come from."`
	ReloadPillar   bool        `salt:"reload_pillar" doc:"Load the pillar again once the state has changed something."`
	ReloadGrains   bool        `salt:"reload_grains" doc:"Detect the grains again once the state has changed something."`

	NoLog bool `salt:"no_log" doc:"Keep the state's name, comment and changes out of the report."`

	_ args.Unsupported `salt:"provider"`
	_ args.Inert       `salt:"order|reload_modules|fire_event|aggregate|runas_password|onfail_stop"`
}

// Retry is the argument retry.
type Retry struct {
	Attempts int           `salt:"attempts" default:"2"`
	Interval time.Duration `salt:"interval" default:"30"`
	Splay    time.Duration `salt:"splay"`
	Until    bool          `salt:"until" default:"true"`
}

func (r *Retry) DecodeArg(given value.Value) error {
	settings, isMapping := given.(*value.Dict)
	err := args.Pick(r, settings)
	if !isMapping && !value.Truth(given) {
		r.Attempts = 1
	}
	return err
}

// task is a chunk with its arguments decoded.
type task struct {
	*low.Chunk
	Globals
	definition states.Definition
	// arguments are those for the function itself.
	arguments *value.Dict
	// state is nil while the arguments hold slots, or if there is a fault.
	state states.State
	// fault fails the state on its turn, whatever its guards say.
	fault error
	// argumentFault fails it only if it runs.
	argumentFault error
	unknown       []*diag.Error
	siblings      []states.State
	// place is its index among the job's tasks.
	place int

	result *Result
	// opaque is set once a simulation has failed to work out the effect.
	opaque bool
	// done is set while the state runs in parallel.
	done chan struct{}
}

// decoder turns chunks into tasks.
type decoder struct {
	program *low.Program
	env     *minion.Env
	library Library
	// globalNames are the names of Globals, and spellings adds the requisites to them.
	globalNames, spellings []string
}

func newDecoder(env *minion.Env, program *low.Program, library Library) *decoder {
	d := &decoder{library: library, program: program, env: env}
	for _, parameter := range args.Parameters(&Globals{}) {
		d.globalNames = append(d.globalNames, parameter.Names...)
	}
	d.spellings = slices.Concat([]string{"names", "use", "use_in"}, orderings(), d.globalNames)
	return d
}

func (d *decoder) decode(ctx context.Context, chunk *low.Chunk) *task {
	t := &task{Chunk: chunk, arguments: value.NewDict()}
	var err error
	if t.definition, err = d.library.State(t.FullFunction()); err != nil {
		t.fault = diag.At(t.Pos, err)
		return t
	}
	if d.env.Config.StateDisabled(t.FullFunction()) {
		t.fault = diag.Errorf(t.Pos, "the settings disable the state module %s", t.Module)
		return t
	}
	blank := t.definition.New()
	var globals *value.Dict
	for _, entry := range t.Arguments.Entries() {
		name := value.Text(entry.Key)
		isGlobal := slices.Contains(d.globalNames, name)
		// A master adds the __pub_ arguments to each job.
		own := !high.IsRequisite(name) && !strings.HasPrefix(name, "__pub_") && (!isGlobal || args.Declares(blank, name))
		if own {
			t.arguments.Put(entry)
		}
		// A function that declares check_cmd gives it a meaning of its own.
		if isGlobal && (!own || name != "check_cmd") {
			if globals == nil {
				globals = value.NewDict()
			}
			globals.Put(entry)
		}
	}
	if globals != nil {
		t.fault = diag.At(t.Pos, args.Bind(&t.Globals, value.Args{Keywords: globals}))
	}
	if _, runsCommand := blank.(states.Commander); runsCommand && t.Runas == "" && value.Truth(t.Arguments.Field("user")) {
		t.Runas = value.Text(t.Arguments.Field("user"))
	}
	unknown, err := d.bind(t, blank, t.arguments)
	d.judgeUnknown(ctx, t, blank, unknown)
	if checker, ok := blank.(states.Checker); ok && err == nil {
		err = diag.At(t.Pos, diag.Each(checker.Check(d.env.In(cmp.Or(t.Saltenv, t.Env))), func(fault *diag.Error) {
			fault.Cause = fmt.Errorf("%s: %w", t.FullFunction(), fault.Cause)
		}))
	}
	switch {
	case hasSlots(t.arguments):
	case err != nil:
		t.argumentFault = err
	default:
		t.state = blank
	}
	return t
}

func (d *decoder) bind(t *task, state states.State, arguments *value.Dict) (unknown []*diag.Error, err error) {
	unknown, err = args.BindKnown(state, value.Args{Keywords: arguments}, d.spellings...)
	return unknown, diag.Each(err, func(fault *diag.Error) {
		fault.Pos = fault.Pos.Or(t.Pos)
		fault.Cause = fmt.Errorf("%s: %w", t.FullFunction(), fault.Cause)
	})
}

// conditional reports whether the state may never get to look at its arguments.
func (t *task) conditional() bool {
	return t.Guarded() || slices.ContainsFunc(t.Requisites, func(requisite low.Requisite) bool {
		return !slices.Contains([]low.Kind{low.Require, low.RequireAny, low.Watch, low.WatchAny, low.Listen, low.Prerequired}, requisite.Kind)
	})
}

// follows reports whether t is the next of previous's names, and sure to run if that does.
func (t *task) follows(previous *task) bool {
	sameRequisite := func(a, b low.Requisite) bool { return a.Kind == b.Kind && a.Reference == b.Reference }
	return previous.Next == t.Chunk && t.state != nil && t.fault == nil && !t.Guarded() && !t.Parallel &&
		slices.EqualFunc(t.Requisites, previous.Requisites, sameRequisite) && slices.Equal(t.Dependants, previous.Dependants)
}

func linkSiblings(tasks []*task) {
	decoded := make([]states.State, len(tasks))
	end := len(tasks)
	for i := len(tasks) - 1; i >= 0; i-- {
		decoded[i], tasks[i].siblings = tasks[i].state, decoded[i+1:end:end]
		if i == 0 || !tasks[i].follows(tasks[i-1]) {
			end = i
		}
	}
}

func (t *task) harmful() error {
	var faults diag.List
	for _, fault := range t.unknown {
		if errors.Is(fault, ErrHarmful) {
			faults.Add(fault)
		}
	}
	return faults.Err()
}

// unsupported returns those of the faults that are a gap in gosalt, not a mistake in the formula.
func unsupported(err error) error {
	var faults diag.List
	for _, fault := range diag.Split(err) {
		if errors.Is(fault, args.ErrUnsupported) {
			faults.Add(fault)
		}
	}
	return faults.Err()
}
