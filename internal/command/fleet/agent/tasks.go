package agent

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"

	"gosalt/engine/project"

	"gosalt/engine"
	"gosalt/engine/node"
	"gosalt/internal/command/fleet/tree"
	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/minion/journal"
	"gosalt/internal/minion/secret"
	"gosalt/internal/minion/vault"
	"gosalt/internal/source/config"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
	"gosalt/modules/cmd"
	"gosalt/pillar"
)

// maxAnswer leaves room for its encoding within the limit of a message.
const maxAnswer = wire.MaxFromNode / 2

func (a *agent) openProject() (*project.Project, error) {
	removeOldPrograms(filepath.Join(a.start.Cache, "programs"))
	settings, err := a.start.Settings.Dict()
	if err != nil {
		return nil, err
	}
	sources, err := tree.Open(filepath.Join(a.start.Cache, "files"), a.start.Listing, a.fetch)
	if err != nil {
		return nil, err
	}
	a.sources = sources
	roots, moduleDirs := sources.Roots()
	return project.OpenShared(settings, sources, roots, moduleDirs, a.setting, project.Options{
		Log: slog.New(logHandler{a, a.start.LogLevel}), ShowSecrets: a.start.ShowSecrets, Functions: openMineFunctions(),
	})
}

func (a *agent) do(ctx context.Context, open func() (*project.Project, error), task *wire.Task) *wire.Done {
	done := &wire.Done{Boot: thisBoot()}
	var err error
	switch task.Kind {
	case wire.Boot:
		awaitStart(ctx)
	case wire.Standing, wire.History:
		err = readJournal(task, done)
	default:
		err = a.doIn(ctx, open, task, done)
	}
	if err != nil && ctx.Err() != nil {
		err = engine.ErrInterrupted
	}
	if err != nil {
		done.Ending = wire.EndingOf(&engine.Outcome{Err: err})
	}
	return done
}

func (a *agent) doIn(ctx context.Context, open func() (*project.Project, error), task *wire.Task, done *wire.Done) error {
	project, err := open()
	if err != nil {
		return err
	}
	data, err := task.Pillar.Dict()
	if err != nil {
		return err
	}
	project = project.WithPillar(func(sources *pillar.Sources) {
		sources.Given = &pillar.Pillar{Data: data, Applications: task.Applications}
	})
	secrets := &secret.Set{}
	for _, text := range task.Secrets {
		secrets.Add(text)
	}
	options := node.Options{Mine: &a.mine, Peers: remotePeers{a}, Secrets: secrets, Observer: a.run}
	options.Vault = vault.Func(a.askVault)
	options.Configure = func(settings *config.Config) { settings.IsProject = true }
	if task.Guard {
		options.Guard = &a.guard
	}
	target := project.Node(ctx, a.start.Node, project.ThisMachine(), options)
	defer target.Close()
	if task.Unsure {
		if err := a.checkName(target); err != nil {
			return err
		}
	}
	var answer value.Value
	switch task.Kind {
	case wire.Apply, wire.Check, wire.Prune, wire.Undo:
		return target.Secrets().Error(a.apply(ctx, target, task, done))
	case wire.Call:
		answer, err = a.call(ctx, target, task, done)
	case wire.Grains:
		for _, name := range task.Words {
			target.Env.Grains.Field(name)
		}
		answer = target.Env.Grains
	case wire.Mine:
		answer, done.Unanswered, err = publish(ctx, target)
	case wire.Serve:
		answer, err = a.serve(ctx, target, task)
	default:
		err = fmt.Errorf("unknown task %q", task.Kind)
	}
	if err != nil {
		return target.Secrets().Error(err)
	}
	done.Answer, err = wire.Encode(answer)
	if len(done.Answer) > maxAnswer {
		done.Answer, err = nil, fmt.Errorf("the answer is larger than the limit of %d MiB", maxAnswer>>20)
	}
	return err
}

func (a *agent) call(ctx context.Context, target *node.Node, task *wire.Task, done *wire.Done) (answer value.Value, err error) {
	arguments, err := task.Call.Arguments()
	if err != nil {
		return nil, err
	}
	if task.Test {
		target.Preview()
	}
	if journal.AppliesTree(task.Call.Function) {
		preview := task.Test || target.AsksPreview(task.Call.Function, arguments)
		if err := a.askToLeave(target, task, preview); err != nil {
			return nil, err
		}
	}
	target.Attribute(func() journal.Stamp { return task.Stamp })
	a.run.quiet = true
	if !strings.HasPrefix(task.Call.Function, "state.") { // pkg.upgrade must no more be cut short than a state
		a.run.count(1)
		defer a.run.count(-1)
	}
	answer, done.Retcode, err = target.Call(ctx, task.Call.Function, arguments)
	return answer, err
}

// sourcesOf returns the files and folders of the roots that the job's unconditional states name as their source.
func sourcesOf(target *node.Node, job *engine.Job) (paths []string) {
	for _, chunk := range job.Chunks() {
		url, _ := chunk.Arguments.Field("source").(value.Str)
		state := job.Decoded(chunk)
		env, relative, inRoots := fileroots.ParseURL(string(url), cmp.Or(state.Saltenv, chunk.Env))
		if !inRoots || state.Guarded() {
			continue
		}
		if file, err := target.Env.Files.Find(env, relative); err == nil {
			paths = append(paths, file.FullPath())
		} else if !slices.ContainsFunc([]string{"include_pat", "exclude_pat", "maxdepth"}, func(name string) bool { return chunk.Arguments.Field(name) != nil }) {
			members, _ := target.Env.Files.List(env, relative) // the state reports why not
			for _, member := range members {
				paths = append(paths, member.FullPath())
			}
		}
	}
	return paths
}

// apply changes nothing if any state is sure to fail.
func (a *agent) apply(ctx context.Context, target *node.Node, task *wire.Task, done *wire.Done) error {
	if task.Test {
		target.Preview()
	}
	if err := target.Settle(ctx); err != nil {
		return err
	}
	done.Test = target.Host().RunMode().IsPreview()
	release, err := target.Lock(ctx)
	if err != nil {
		return err
	}
	defer release()
	if task.Kind != wire.Undo {
		if err := a.askToLeave(target, task, done.Test); err != nil {
			return err
		}
	}
	target.Attribute(func() journal.Stamp { return task.Stamp })
	switch task.Kind {
	case wire.Undo:
		// Half an undo is of use to nobody, and it may itself cut the connection for a while.
		done.Ending = wire.EndingOf(target.Undo(context.WithoutCancel(ctx), a.run))
	case wire.Prune:
		done.Ending = wire.EndingOf(target.Prune(ctx, task.Words, a.run))
	default:
		err = a.runStates(ctx, target, task, done)
	}
	target.Conclude(err != nil || len(done.Faults) > 0)
	return err
}

func (a *agent) runStates(ctx context.Context, target *node.Node, task *wire.Task, done *wire.Done) error {
	selected := node.Selection{SLS: task.Words, Exclude: task.Exclude}
	if err := refreshKept(ctx, target); err != nil {
		target.Env.Log.Warn("this node's own mine is out of date: " + err.Error())
	}
	job, err := target.JobFor(ctx, selected)
	if err == nil {
		err = job.Faults()
	}
	if err != nil || task.Kind == wire.Check {
		return err
	}
	if err := a.sources.Prefetch(sourcesOf(target, job)); err != nil {
		return err
	}
	if task.Follow {
		ctx = cmd.WithFollower(ctx, func(state, line string) {
			a.run.post(wire.FromNode{Output: &wire.Output{State: state, Line: line}})
		})
	}
	done.Ending = wire.EndingOf(target.Run(ctx, job, selected.Coverage(), a.run))
	return nil
}
