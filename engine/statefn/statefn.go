// Package statefn holds the state.* execution functions, which compile and run states from within a node.
package statefn

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"gosalt/engine/high"
	"gosalt/engine/low"
	"gosalt/engine/node"
	"gosalt/engine/report"
	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/topfile"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/cmd"
	"gosalt/modules/service"
)

// Salt's exit statuses under --retcode-passthrough.
const (
	retcodeCompile minion.Retcode = 1
	retcodeState   minion.Retcode = 2
	retcodePillar  minion.Retcode = 5
)

// RunOptions are the arguments that all state.* functions take.
type RunOptions struct {
	Test      *bool         `salt:"test" doc:"A dry run, which changes nothing; by default as the setting test says."`
	Pillar    *value.Dict   `salt:"pillar" doc:"Values to merge over the pillar."`
	Saltenv   string        `salt:"saltenv" doc:"The environment to take states from."`
	Pillarenv string        `salt:"pillarenv" doc:"The environment to take pillar from."`
	Exclude   []value.Value `salt:"exclude" doc:"SLS names, or mappings of id or sls, to leave out."`
	Failhard  bool          `salt:"failhard" doc:"End the run at its first failure."`

	Mock bool `salt:"mock" doc:"Compile the states and judge their requisites, but call none."`

	_ args.Inert       `salt:"queue|sync_mods|state_events|state_verbose"`
	_ args.Unsupported `salt:"localconfig|pillar_enc|cache|whitelist|concurrent"`
}

// stateFunction is embedded in each state.* function. Its Call loads the pillar, and then calls act.
type stateFunction struct {
	RunOptions
	act action
}

type action func(context.Context, *call) (value.Value, error)

// call is one call of a state.* function, on a node of its own.
type call struct {
	*node.Node
	retcode minion.Retcode
	// read lists the SLS files that were compiled, less those that are excluded.
	read []string
}

func (s *stateFunction) bind(act action) { s.act = act }

func define[T any, P interface {
	*T
	modules.Function
	bind(action)
	run(context.Context, *call) (value.Value, error)
}](name, doc string) modules.Definition {
	return modules.Definition{Name: name, Doc: doc, New: func() modules.Function {
		function := P(new(T))
		function.bind(function.run)
		return function
	}}
}

func Functions() []modules.Definition {
	return []modules.Definition{
		define[applyFunction]("state.apply", "Applies the named SLS files or, with none, those of the top file."),
		define[testFunction]("state.test", "Makes a dry run of state.apply."),
		define[slsFunction]("state.sls", "Applies the named SLS files."),
		define[highstateFunction]("state.highstate", "Applies the SLS files of the top file."),
		define[topFunction]("state.top", "Applies the SLS files of another top file."),
		define[slsIDFunction]("state.sls_id", "Applies one ID of the named SLS files, and what it requires."),
		define[singleFunction]("state.single", "Applies one state function."),
		define[highFunction]("state.high", "Applies states that are given as data."),
		define[templateFunction]("state.template", "Applies the states of one template file, which may lie anywhere."),
		define[templateTextFunction]("state.template_str", "Applies states that are given as the text of a template."),
		modules.Define[request]("state.request", "Makes a dry run of state.apply, and keeps its arguments for state.run_request."),
		modules.Define[checkRequest]("state.check_request", "Returns the kept requests, each with its arguments and its dry run."),
		modules.Define[clearRequest]("state.clear_request", "Drops the named request, or all."),
		modules.Define[runRequest]("state.run_request", "Applies a kept request, and drops it."),
		modules.Define[disable]("state.disable", "Holds the node: refuses later runs of the top file, or those that have the named SLS files or state functions."),
		modules.Define[enable]("state.enable", "Lifts what state.disable has set."),
		modules.Define[listDisabled]("state.list_disabled", "Returns what state.disable has set."),
		define[showGraph]("state.graph", "Returns the states of the named SLS files and their requisites, as a graph in DOT."),
		define[showGraph]("state.graph_highstate", "Returns the states of the top file and their requisites, as a graph in DOT."),
		define[showSLS]("state.show_sls", "Returns the declarations of the named SLS files."),
		define[showSLS]("state.show_highstate", "Returns the declarations of the top file's SLS files."),
		define[showLowSLS]("state.show_low_sls", "Returns the states of the named SLS files in order, without applying extend or the _in requisites."),
		define[showLowstate]("state.show_lowstate", "Returns the states of the top file in order."),
		define[showStates]("state.show_states", "Returns the names of the SLS files that the top file's states come from."),
		define[showTop]("state.show_top", "Returns the SLS names that the top file gives this node."),
		define[slsExists]("state.sls_exists", "Reports whether the named SLS files exist and render."),
	}
}

// Call answers as Salt does: faults of the formula or the pillar are a list of messages, and no error.
func (s *stateFunction) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	ctx = cmd.WithFollower(ctx, nil) // the state that starts this run may have no_log
	return minion.Nested(ctx, func(ctx context.Context) (value.Value, error) { return s.call(ctx, env) })
}

func (s *stateFunction) call(ctx context.Context, env *minion.Env) (value.Value, error) {
	n := &call{Node: node.Within(env, s.configure)}
	if n.Observer() == nil {
		// Whoever follows a run from a controller is not logged in to read the journal.
		ctx = service.WithoutJournals(ctx)
	}
	if n.Env.Config.Test || s.Mock || n.Host().RunMode().IsPreview() || s.Test == nil && s.Pillar.Field("test") == value.Bool(true) {
		n.Preview()
	}
	if s.Test == nil && !n.HasPillar() {
		n.PreviewIfTold() // before the pillar's own templates can act
	}
	// The commands of templates and states have left statuses of their own by then.
	defer func() { *minion.Remember[minion.Retcode](env) = n.retcode }()
	if !n.HasPillar() || s.Pillar != nil || s.Pillarenv != "" {
		if err := n.LoadPillar(ctx, s.Pillar); err != nil {
			n.retcode = retcodePillar
			return report.Errors(n.Secrets().Error(err), "Pillar failed to render with the following messages:"), nil
		}
	}
	if s.Test == nil {
		n.PreviewIfTold()
	}
	result, err := s.act(ctx, n)
	if err != nil && !errors.Is(err, host.ErrDeferred) {
		n.retcode = retcodeCompile
		return report.Errors(n.Secrets().Error(err)), nil
	}
	return result, err
}

func (s *stateFunction) configure(settings *config.Config) {
	if s.Saltenv != "" {
		settings.Saltenv = s.Saltenv
		settings.Opts.With("saltenv", value.Str(s.Saltenv))
	}
	if s.Pillarenv != "" {
		settings.Pillarenv = s.Pillarenv
		settings.Opts.With("pillarenv", value.Str(s.Pillarenv))
	}
	settings.Failhard = settings.Failhard || s.Failhard
	settings.Mock = s.Mock
	if s.Test != nil {
		settings.Test = *s.Test
		settings.Opts.With("test", value.Bool(*s.Test))
	}
}

// exclusions splits "a,b" as Salt does.
func (s *stateFunction) exclusions() []value.Value {
	var exclusions []value.Value
	for _, entry := range s.Exclude {
		if text, ok := entry.(value.Str); ok {
			exclusions = append(exclusions, value.Strings(splitNames([]string{string(text)})).Items...)
		} else {
			exclusions = append(exclusions, entry)
		}
	}
	return exclusions
}

func splitNames(words []string) []string {
	return strings.FieldsFunc(strings.Join(words, ","), func(char rune) bool { return char == ',' || char == ' ' })
}

// selection is the SLS files that a function works on.
type selection struct {
	Mods []string `salt:"mods" doc:"SLS names, separated by commas."`
}

// namedSelection is for the functions that must not fall back on the top file, when a script's variable
// for the SLS turns out empty.
type namedSelection struct {
	Mods []string `salt:"mods,required" doc:"SLS names, separated by commas."`
}

func (s *namedSelection) Validate() error {
	if len(splitNames(s.Mods)) == 0 {
		return errors.New("mods names no SLS")
	}
	return nil
}

func (s selection) names(ctx context.Context, n *call) ([]topfile.Name, error) {
	if len(s.Mods) == 0 && n.Env.Config.HighstateHasApplications() {
		return n.Wanted(ctx, nil)
	}
	if len(s.Mods) == 0 {
		return n.Top(ctx)
	}
	return n.Named(splitNames(s.Mods)), nil
}

func (s selection) checkHolds(n *call) error {
	if len(s.Mods) == 0 {
		return n.CheckHolds(nil, node.Highstate)
	}
	return n.CheckHolds(nil, splitNames(s.Mods)...)
}

func (s selection) load(ctx context.Context, n *call) (*high.High, error) {
	names, err := s.names(ctx, n)
	if err != nil {
		return nil, err
	}
	return n.Load(ctx, names)
}

func (s selection) compile(ctx context.Context, n *call, exclusions ...value.Value) (*low.Program, error) {
	names, err := s.names(ctx, n)
	if err != nil {
		return nil, err
	}
	return n.compile(ctx, names, exclusions)
}

func (n *call) compile(ctx context.Context, names []topfile.Name, exclusions []value.Value) (*low.Program, error) {
	source, err := n.Load(ctx, names)
	if err != nil {
		return nil, err
	}
	source.Exclude(exclusions...)
	program, err := low.Compile(source)
	if err != nil {
		return nil, err
	}
	n.read = slices.Sorted(maps.Keys(source.Includes))
	return program, nil
}
