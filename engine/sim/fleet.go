package sim

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"gosalt/engine/node"
	"gosalt/engine/project"
	"gosalt/engine/sim/profile"
	"gosalt/internal/host"
	"gosalt/internal/minion/master"
	"gosalt/internal/minion/target"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

// Among narrows an orchestration to some nodes. What the others would do is left to a real run.
type Among struct {
	Skips func(node string) bool
	// Selections gets a line for each choice of nodes.
	Selections []string
}

func (a *Among) skips(node string) bool { return a != nil && a.Skips(node) }

// fleet is the simulated nodes of an orchestration. Each keeps its machine from step to step.
type fleet struct {
	project *project.Project
	profile profile.Profile
	among   *Among
	sample  *sample

	mutex sync.Mutex
	nodes map[string]*node.Node
}

func newFleet(project *project.Project, subject Subject) *fleet {
	f := &fleet{project: project, profile: subject.Profile, among: subject.Among, nodes: map[string]*node.Node{}}
	if subject.Piece {
		f.sample = &sample{project: project, leftOut: map[string]bool{}}
	}
	return f
}

// node returns a node as its next run would find it.
func (f *fleet) node(ctx context.Context, name string) (*node.Node, error) {
	if earlier := f.nodes[name]; earlier != nil {
		return earlier.Again(ctx), nil
	}
	options := node.Options{Orchestrated: true, Configure: func(settings *config.Config) { settings.IsProject = true }}
	fresh, err := f.project.Simulate(ctx, name, f.profile, options)
	if err != nil {
		return nil, err
	}
	f.nodes[name] = fresh
	return fresh, nil
}

// Select leaves it to a real run if nothing matches what only real nodes know.
func (f *fleet) Select(ctx context.Context, wanted master.Target) ([]string, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	names := f.project.NamesIn(wanted.Among)
	unsure := len(names) == 0
	if unsure {
		names = wanted.Named()
	}
	var matched []string
	for _, name := range names {
		verdict, byGrains, err := f.judge(ctx, name, wanted)
		if err != nil {
			return nil, err
		}
		unsure = unsure || byGrains
		if verdict == target.Yes {
			matched = append(matched, name)
		}
	}
	if f.among != nil {
		f.among.Selections = append(f.among.Selections, strings.Join(matched, " "))
	}
	if len(matched) == 0 && unsure {
		return nil, fmt.Errorf("no simulated node matches %s, so %w", wanted.Expression(), host.ErrDeferred)
	}
	return matched, nil
}

func (f *fleet) judge(ctx context.Context, name string, wanted master.Target) (verdict target.Verdict, byGrains bool, err error) {
	known := target.Node{ID: name, Nodegroups: f.project.Config.Nodegroups, Known: target.NameOnly}
	verdict, err = known.Judge(wanted.Kind, wanted.Expression())
	if err != nil || verdict != target.Maybe {
		return verdict, false, err
	}
	if f.among.skips(name) {
		return target.No, true, nil
	}
	member, err := f.node(ctx, name)
	if err != nil {
		return target.No, false, err
	}
	defer member.Close()
	if err := member.LoadPillar(ctx, nil); err != nil {
		return target.No, false, member.Secrets().Error(err)
	}
	known.Pillar = member.Env.Pillar
	known.Grains = member.Env.Grains
	for _, known.Known = range []target.Knowledge{target.NameAndPillar, target.Everything} {
		verdict, err = known.Judge(wanted.Kind, wanted.Expression())
		if err != nil || verdict != target.Maybe {
			break
		}
	}
	return verdict, known.Known == target.Everything, err
}

func (f *fleet) Run(ctx context.Context, names []string, job master.Job) ([]master.Answer, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	answers := make([]master.Answer, len(names))
	failures := 0
	f.sample.choose(names)
	for i, name := range names {
		if job.Batch.IsSet() && failures > job.Tolerated {
			answers[i] = master.Answer{Node: name, Err: master.ErrNotStarted}
			continue
		}
		answers[i] = f.call(ctx, name, job)
		if answers[i].Failed() && !errors.Is(answers[i].Err, host.ErrDeferred) && !slices.Contains(job.Excused, name) {
			failures++
		}
	}
	return answers, ctx.Err()
}

func (f *fleet) call(ctx context.Context, name string, job master.Job) master.Answer {
	if f.among.skips(name) || f.sample.leavesOut(name) {
		return master.Answer{Node: name, Err: host.ErrDeferred}
	}
	member, err := f.node(ctx, name)
	if err != nil {
		return master.Answer{Node: name, Err: err}
	}
	defer member.Close()
	if job.Preview {
		member.Preview()
	}
	arguments := value.Args{Positional: value.DeepCopy(value.NewList(job.Arguments.Positional...)).Items}
	arguments.Keywords = value.DeepCopy(job.Arguments.Keywords.Copy())
	answer, retcode, err := member.Call(ctx, job.Function, arguments)
	if errors.Is(err, fs.ErrNotExist) && len(member.Host().Unforeseen()) > 0 {
		err = fmt.Errorf("%w whether an earlier step supplies this: %w", host.ErrDeferred, err)
	}
	if err != nil {
		return master.Answer{Node: name, Err: err}
	}
	secrets := member.Env.Keyring.SecretsIn(member.Env.Pillar)
	return master.Answer{Node: name, Value: answer, Retcode: job.Status(answer, retcode), Secrets: secrets}
}

func (*fleet) AwaitBoot(context.Context, string) error { return nil }
