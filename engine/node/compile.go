package node

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"gosalt/engine"
	"gosalt/engine/high"
	"gosalt/engine/low"
	"gosalt/internal/diag"
	"gosalt/internal/minion/topfile"
	"gosalt/internal/py/pattern"
)

// ErrNoStates means that a node has nothing to apply.
var ErrNoStates = errors.New("no top file or application")

// Top returns the SLS files that the top files give the node.
func (n *Node) Top(ctx context.Context) ([]topfile.Name, error) {
	settings := n.Env.Config
	request := topfile.Request{Envs: n.Env.Files.Envs(), Only: settings.Saltenv, Strategy: topfile.Strategy(settings.TopMergeStrategy)}
	if only := cmp.Or(settings.Saltenv, settings.StateTopSaltenv); only != "" {
		request.Envs = []string{only}
	} else if len(settings.EnvOrder) > 0 {
		request.Envs = settings.EnvOrder
	}
	return topfile.Match(ctx, n.Env, request)
}

// Named returns SLS names in the node's environment.
func (n *Node) Named(sls []string) []topfile.Name {
	names := make([]topfile.Name, len(sls))
	for i, name := range sls {
		names[i] = topfile.Name{Env: n.Env.Saltenv, SLS: name}
	}
	return names
}

// Wanted returns the named SLS files or, with none, those of the top file and the node's applications.
func (n *Node) Wanted(ctx context.Context, sls []string) ([]topfile.Name, error) {
	if len(sls) > 0 {
		return n.Named(sls), nil
	}
	names, err := n.Top(ctx)
	for _, application := range n.Named(n.Applications) {
		application.Pos = n.listedAt[application.SLS]
		names = append(names, application)
	}
	return topfile.Distinct(names), err
}

// Load renders SLS files and all that they include.
func (n *Node) Load(ctx context.Context, names []topfile.Name) (*high.High, error) {
	source, err := high.Load(ctx, n.Env, names)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, diag.Distinct(err)
	}
	return source, nil
}

// Settle loads the pillar if the node has none yet, after which its mode is known.
func (n *Node) Settle(ctx context.Context) error {
	n.PreviewIfTold() // the pillar's own templates must not act either
	if n.hasPillar {
		return nil
	}
	if err := n.LoadPillar(ctx, nil); err != nil {
		return err
	}
	n.PreviewIfTold()
	return nil
}

// Selection is the states of an apply.
type Selection struct {
	// SLS is as Wanted takes it.
	SLS []string
	// Exclude holds globs for the SLS files and IDs to leave out.
	Exclude []string
}

// Coverage keeps a run from listing what it has left out as left behind.
func (s Selection) Coverage() Coverage {
	if len(s.Exclude) > 0 {
		return SomeStates
	}
	return CoverageOf(s.SLS)
}

// named returns what a hold may fit: the selection's own names, and the SLS files that were read for it.
func (s Selection) named(read []string) []string {
	names := slices.DeleteFunc(slices.Concat(s.SLS, read), func(sls string) bool {
		return slices.ContainsFunc(s.Exclude, func(glob string) bool { return pattern.Glob(glob, sls) })
	})
	if len(s.SLS) == 0 {
		return append([]string{Highstate}, names...)
	}
	return names
}

// Job is JobFor without exclusions.
func (n *Node) Job(ctx context.Context, sls []string) (*engine.Job, error) {
	return n.JobFor(ctx, Selection{SLS: sls})
}

// JobFor prepares the selected states, after Settle if the node has no pillar yet.
func (n *Node) JobFor(ctx context.Context, selected Selection) (*engine.Job, error) {
	if !n.hasPillar {
		if err := n.Settle(ctx); err != nil {
			return nil, err
		}
	}
	if err := n.CheckHolds(nil, selected.named(nil)...); err != nil {
		return nil, err
	}
	names, err := n.Wanted(ctx, selected.SLS)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, diag.Errorf(diag.Pos{}, "%w gives %s any states", ErrNoStates, n.Env.Config.ID).Note("name an SLS on the command line")
	}
	source, err := n.Load(ctx, names)
	if err != nil {
		return nil, err
	}
	program, err := low.Compile(source)
	if err != nil {
		return nil, err
	}
	job := n.Prepare(ctx, program, program.Chunks)
	if len(selected.Exclude) > 0 {
		job.Omit(selected.Exclude)
	}
	named := selected.named(slices.Sorted(maps.Keys(source.Includes)))
	if err := n.CheckHolds(job, named...); err != nil {
		return nil, err
	}
	n.warnOfHolds(job, named)
	return job, nil
}

// Prepare decodes the roots of a program, and what they require.
func (n *Node) Prepare(ctx context.Context, program *low.Program, roots []*low.Chunk) *engine.Job {
	n.LearnLabels(program.Chunks)
	return engine.Prepare(ctx, n.Env, program, roots, n.States())
}
