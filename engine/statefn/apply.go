package statefn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/engine"
	"gosalt/engine/high"
	"gosalt/engine/low"
	"gosalt/engine/node"
	"gosalt/engine/report"
	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/value"
)

// run refuses only what gosalt lacks, or could do damage by ignoring; other faults fail their own states, as in Salt.
func (n *call) run(ctx context.Context, program *low.Program, roots []*low.Chunk, coverage node.Coverage) (value.Value, error) {
	job := n.Prepare(ctx, program, roots)
	if err := job.Refusals(); err != nil {
		return nil, diag.Distinct(err)
	}
	if err := n.CheckHolds(job, n.read...); err != nil {
		return nil, err
	}
	outcome := n.Run(ctx, job, coverage, n.Observer())
	for _, warning := range slices.Concat(n.Warnings, outcome.Warnings) {
		n.Env.Log.Warn(warning.Error())
	}
	if outcome.Err != nil && len(outcome.Results) == 0 {
		return nil, outcome.Err
	}
	if i := slices.IndexFunc(outcome.Results, func(result *engine.Result) bool { return errors.Is(result.Err, host.ErrDeferred) }); i >= 0 {
		return nil, outcome.Results[i].Err
	}
	for _, thing := range outcome.Unmanaged {
		n.Env.Log.Info("no state manages this any more: " + thing.String())
	}
	if outcome.Err != nil {
		n.Env.Log.Error(outcome.Err.Error())
	}
	if outcome.Failed() {
		n.retcode = retcodeState
	}
	return report.Salt(outcome), nil
}

type applyFunction struct {
	selection
	stateFunction
}

func (f *applyFunction) run(ctx context.Context, n *call) (value.Value, error) {
	return f.apply(ctx, n, f.selection, node.WholeNode)
}

type testFunction struct{ applyFunction }

// As in Salt, test=False does not make the run real.
func (f *testFunction) Validate() error {
	f.Test = new(true)
	return nil
}

type slsFunction struct {
	namedSelection
	stateFunction
	_ args.Inert `salt:"terse"`
}

func (f *slsFunction) run(ctx context.Context, n *call) (value.Value, error) {
	return f.apply(ctx, n, selection(f.namedSelection), node.WholeFiles)
}

type highstateFunction struct {
	stateFunction
	_ args.Inert       `salt:"terse"`
	_ args.Unsupported `salt:"force"`
}

func (f *highstateFunction) run(ctx context.Context, n *call) (value.Value, error) {
	return f.apply(ctx, n, selection{}, node.WholeNode)
}

type topFunction struct {
	File string `salt:"topfn,required" doc:"The top file, in the file roots."`
	stateFunction
}

func (f *topFunction) run(ctx context.Context, n *call) (value.Value, error) {
	n.Env.Config.StateTop = strings.TrimPrefix(f.File, "salt://")
	return f.apply(ctx, n, selection{}, node.WholeFiles)
}

// apply runs a selection, which covers no more of the node than coverage says.
func (s *stateFunction) apply(ctx context.Context, n *call, selected selection, coverage node.Coverage) (value.Value, error) {
	release, err := n.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	if err := selected.checkHolds(n); err != nil {
		return nil, err
	}
	names, err := selected.names(ctx, n)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		n.retcode = retcodeState
		return report.NoStates(), nil
	}
	program, err := n.compile(ctx, names, s.exclusions())
	if err != nil {
		return nil, err
	}
	if len(s.Exclude) > 0 {
		coverage = node.SomeStates
	} else if len(selected.Mods) > 0 || s.Saltenv != "" || len(n.Applications) > 0 && !n.Env.Config.HighstateHasApplications() {
		coverage = node.WholeFiles
	}
	return n.run(ctx, program, program.Chunks, coverage)
}

type slsIDFunction struct {
	ID string `salt:"id_,required" doc:"The ID."`
	namedSelection
	stateFunction
}

func (f *slsIDFunction) run(ctx context.Context, n *call) (value.Value, error) {
	release, err := n.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	if err := selection(f.namedSelection).checkHolds(n); err != nil {
		return nil, err
	}
	program, err := selection(f.namedSelection).compile(ctx, n, f.exclusions()...)
	if err != nil {
		return nil, err
	}
	roots := slices.DeleteFunc(slices.Clone(program.Chunks), func(chunk *low.Chunk) bool { return chunk.ID != f.ID })
	if len(roots) == 0 {
		return nil, fmt.Errorf("there is no ID '%s' in SLS '%s'", f.ID, strings.Join(f.Mods, ","))
	}
	return n.run(ctx, program, roots, node.SomeStates)
}

type singleFunction struct {
	Function  string      `salt:"fun,required" doc:"The state function, such as file.managed."`
	Name      value.Value `salt:"name,required" doc:"The state's name."`
	Arguments *value.Dict `salt:"kwargs,extra" doc:"Its other arguments."`
	stateFunction
}

func (f *singleFunction) run(ctx context.Context, n *call) (value.Value, error) {
	if _, err := n.States().State(f.Function); err != nil {
		return nil, err
	}
	// Salt answers with a list of faults here, as for an unknown function, and not with a failed state.
	if umask := f.Arguments.Field("umask"); !value.IsNone(umask) && !args.Accepts(&engine.Globals{}, "umask", umask) {
		return nil, fmt.Errorf("Invalid umask: %s", value.Text(umask)) //nolint:staticcheck // Salt's words
	}
	arguments := value.NewList()
	for _, entry := range f.Arguments.Entries() {
		arguments.Append(value.DictOf([]value.Entry{entry}))
	}
	return n.runData(ctx, value.Nest([]string{value.Text(value.OrNone(f.Name)), f.Function}, arguments))
}

type highFunction struct {
	Data *value.Dict `salt:"data,required" doc:"States, as an SLS file renders to."`
	stateFunction
}

func (f *highFunction) run(ctx context.Context, n *call) (value.Value, error) {
	return n.runData(ctx, f.Data)
}

func (n *call) runData(ctx context.Context, data value.Value) (value.Value, error) {
	source, err := high.FromData(ctx, n.Env, data)
	if err != nil {
		return nil, err
	}
	program, err := low.Compile(source)
	if err != nil {
		return nil, err
	}
	return n.run(ctx, program, program.Chunks, node.SomeStates)
}
