package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/engine"
	"gosalt/engine/high"
	"gosalt/engine/low"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion/journal"
	"gosalt/internal/undo"
	"gosalt/internal/value"
	"gosalt/states"
	"gosalt/states/all"
)

// Prune removes what is left behind, with ordinary states. Given names to dismiss, it only stops listing those.
func (n *Node) Prune(ctx context.Context, dismiss []string, observer engine.Observer) *engine.Outcome {
	n.attribution().command = journal.Prune
	release, err := n.Lock(ctx)
	if err != nil {
		return &engine.Outcome{Err: err}
	}
	defer release()
	of, left, err := n.leftBehind(ctx)
	if err != nil {
		return &engine.Outcome{Err: n.Secrets().Error(err)}
	}
	p := &pruning{Node: n, model: of}
	if len(dismiss) > 0 {
		of.dismissed = p.dismiss(left, dismiss)
	} else {
		err = p.plan(ctx, left)
	}
	job, compileErr := n.jobOf(ctx, declarationsOf(p.removals))
	if err := cmp.Or(err, compileErr); err != nil {
		return &engine.Outcome{Err: err}
	}
	outcome := n.run(ctx, job, of, observer)
	outcome.Warnings = append(outcome.Warnings, p.warnings...)
	return outcome
}

// leftBehind leaves it to apply to notice an SLS that is no longer used: this may not be the only project of the machine.
func (n *Node) leftBehind(ctx context.Context) (model, []journal.Held, error) {
	job, err := n.Job(ctx, nil)
	if errors.Is(err, ErrNoStates) {
		job, err = n.jobOf(ctx, value.NewDict())
	}
	if err != nil {
		return model{}, nil, err
	}
	// What a state with a fault owns is unknown.
	if err := job.Faults(); err != nil {
		return model{}, nil, err
	}
	of := model{Job: job, coverage: WholeFiles}
	managed, err := n.journal().UpdateManaged(n.Host(), n.ownership(ctx, of), false)
	return of, of.listed(managed.Left), err
}

func (n *Node) jobOf(ctx context.Context, declarations *value.Dict) (*engine.Job, error) {
	source, err := high.FromData(ctx, n.Env, declarations)
	if err != nil {
		return nil, err
	}
	program, err := low.Compile(source)
	if err != nil {
		return nil, err
	}
	return n.Prepare(ctx, program, program.Chunks), nil
}

type pruning struct {
	*Node
	model model
	marks journal.Marks
	users []host.User
	// doomed are the things that gosalt is known to have created.
	doomed []host.Thing

	removals []removal
	warnings []*diag.Error
}

func (p *pruning) warn(format string, operands ...any) {
	p.warnings = append(p.warnings, diag.Errorf(diag.Pos{}, format, operands...))
}

func (p *pruning) dismiss(left []journal.Held, names []string) func(host.Thing) bool {
	fits := func(thing host.Thing, name string) bool { return name == thing.Name || name == thing.String() }
	for _, name := range names {
		if !slices.ContainsFunc(left, func(held journal.Held) bool { return fits(held.Thing, name) }) {
			p.warn("%s is not among what is left behind", name)
		}
	}
	return func(thing host.Thing) bool {
		return slices.ContainsFunc(names, func(name string) bool { return fits(thing, name) })
	}
}

func (p *pruning) plan(ctx context.Context, left []journal.Held) (err error) {
	if p.marks, err = p.journal().Marks(p.Host()); err != nil {
		return err
	}
	if p.users, err = p.Host().Users(); err != nil {
		return err
	}
	for _, held := range left {
		if held.Origin == journal.Created {
			p.doomed = append(p.doomed, held.Thing)
		} else {
			p.warn("the %s stays: no record shows that gosalt has created it", held.Thing)
		}
	}
	slices.SortStableFunc(p.doomed, byRemoval)
	for _, thing := range p.doomed {
		if err := p.declare(ctx, thing); err != nil {
			p.warn("the %s stays: %w", thing, err)
		}
	}
	return p.spareNeeded(ctx)
}

// byRemoval puts a thing before what it rests on: records first, and a file before its folder.
func byRemoval(a, b host.Thing) int {
	order := []string{host.ServiceThing, host.FileThing, host.PackageThing, host.UserThing, host.GroupThing}
	if a.Kind == host.FileThing && b.Kind == host.FileThing {
		return strings.Compare(b.Name, a.Name)
	}
	return slices.Index(order, a.Kind) - slices.Index(order, b.Kind)
}

func (p *pruning) declare(ctx context.Context, thing host.Thing) error {
	if err := p.objection(thing); err != nil {
		return err
	}
	for _, definition := range all.States() {
		pruner := states.PrunerOf(definition.New())
		if pruner == nil {
			continue
		}
		arguments, err := pruner.Prunes(ctx, p.Env, thing, p.doomed)
		if err != nil {
			return err
		}
		if arguments != nil {
			p.removals = append(p.removals, removal{thing, value.NewDict().With(definition.Name, value.NewList(arguments))})
			return nil
		}
	}
	return errors.New("prune never removes one; do that by hand, or dismiss it")
}

// objection returns why a thing of the host's own kinds must stay.
func (p *pruning) objection(thing host.Thing) error {
	switch thing.Kind {
	case host.FileThing:
		return p.objectToPath(host.Path(thing.Name))
	case host.UserThing, host.GroupThing:
		for _, chunk := range p.model.Chunks() {
			for _, argument := range []string{"user", "runas", "group", "gid", "groups", "optional_groups"} {
				given := chunk.Arguments.Field(argument)
				list, isList := given.(*value.List)
				if given == value.Str(thing.Name) || isList && slices.Contains(value.Texts(list.Items), thing.Name) {
					return fmt.Errorf("the state '%s' still names it", chunk.ID)
				}
			}
		}
	}
	return nil
}

func (p *pruning) objectToPath(path host.Path) error {
	if slices.ContainsFunc(p.users, func(user host.User) bool { return path.Holds(host.Path(user.Home)) }) {
		return errors.New("it is or holds a home")
	}
	// A link that dangles is no change to its state, so no preview shows it.
	for _, chunk := range p.model.Chunks() {
		if linker, links := p.model.Decoded(chunk).State.(states.Linker); links && path.Holds(linker.LinksTo()) {
			return fmt.Errorf("the state '%s' still links to it", chunk.ID)
		}
	}
	info, err := p.Host().Lstat(path)
	if err != nil {
		return err
	}
	if !p.isAsWritten(path, info) {
		return errors.New("it was edited since gosalt wrote it")
	}
	if info.Kind != host.Dir {
		return nil
	}
	members, err := host.Tree(p.Host(), path, -1)
	for _, member := range members {
		if !p.isAsWritten(member.Path, member.Info) || p.model.LooksAfter(host.Thing{Kind: host.FileThing, Name: string(member.Path)}) {
			return fmt.Errorf("it holds %s", member.Path)
		}
	}
	return err
}

func (p *pruning) isAsWritten(path host.Path, info host.Info) bool {
	mark, err := undo.ContentMark(p.Host(), path, info)
	return err == nil && mark == p.marks[path]
}
