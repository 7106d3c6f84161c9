package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gosalt/engine/node"
	"gosalt/internal/command/fleet/ssh"
	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/diag"
	"gosalt/internal/minion/mine"
	"gosalt/internal/minion/secret"
	"gosalt/internal/minion/vault"
	"gosalt/internal/value"
)

// maxReport bounds all that a node reports of one task, and maxQueries its questions, such as those of mine.get.
const (
	maxReport  = 64 << 20
	maxQueries = 10_000
)

// visit is one connection to a node, opened by the first task. One goroutine uses it.
type visit struct {
	*Fleet
	*plan
	session *ssh.Session
	// mine answers the node's mine.get, and hear takes its reports. Either may be nil.
	mine mine.Source
	hear func(wire.FromNode) error
	// call reaches another node for this one, and admits judges the one that has called it. Either may be nil.
	call   func(wire.PeerCall) (wire.Data, error)
	admits func(expression string) (bool, error)
	// askVault is nil until the node's pillar has loaded.
	askVault func(vault.Question) (wire.Data, error)

	// inbox takes the node's files, and is nil where it may push none.
	inbox *inbox
	// warnings are the controller's own, about this node.
	warnings []*diag.Error

	// atRisk is set while the node would take its run back without the controller, and lockedOut once it does.
	atRisk, lockedOut bool

	grains *value.Dict
	// sought holds the grains that were asked for by name, and "" for the listing.
	sought map[string]bool
	// grainsErr is kept for later, since a lazy mapping cannot fail.
	grainsErr error
}

func (v *visit) close() {
	if v.session != nil {
		v.session.Close()
		v.session = nil
	}
}

// do returns an error if the node could not be heard to the end; its own faults are in Done.
func (v *visit) do(ctx context.Context, task *wire.Task) (*wire.Done, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	var err error
	if v.session != nil {
		err = v.session.Send(wire.ToNode{Task: task})
	} else if v.session, err = v.open(ctx, task); err != nil {
		return nil, err
	}
	session, finished := v.session, make(chan struct{})
	defer close(finished)
	go stopOnCancel(ctx, session, finished, v.options.SilenceLimit)
	var done *wire.Done
	if err == nil {
		done, err = v.follow()
	}
	if err != nil {
		v.session = nil
		return nil, v.explainLoss(session.Explain(err))
	}
	return done, nil
}

// open does not wait twice for a node that is being skipped.
func (v *visit) open(ctx context.Context, task *wire.Task) (*ssh.Session, error) {
	if fault, isDown := v.down.Load(v.name); isDown {
		return nil, fault.(error)
	}
	settings, err := wire.Encode(v.settings(v.plan))
	if err != nil {
		return nil, err
	}
	start := &wire.Start{
		Node: v.name, Settings: settings, Withheld: slices.Collect(v.project.OwnSettings().Names()), Cache: v.access.Cache,
		SilenceLimit: v.options.SilenceLimit, ShowSecrets: v.project.ShowSecrets, LogLevel: v.options.LogLevel,
	}
	if task.Kind.NeedsFiles() {
		offer, err := v.offer()
		if err != nil {
			return nil, err
		}
		start.Listing = offer.Listing
	}
	session, err := v.client.Open(ctx, v.access, wire.ToNode{Start: start}, wire.ToNode{Task: task})
	if v.options.SkipUnreachable && errors.Is(err, ssh.ErrUnreachable) {
		v.down.Store(v.name, err)
	}
	return session, err
}

// stopOnCancel lets an interrupted node end its state. One past its time limit must stop at once, or is left.
func stopOnCancel(ctx context.Context, session *ssh.Session, finished <-chan struct{}, patience time.Duration) {
	select {
	case <-finished:
		return
	case <-ctx.Done():
	}
	// A failure to send shows on the reading side too.
	if !errors.Is(context.Cause(ctx), ErrTimeLimit) {
		_ = session.Send(wire.ToNode{Stop: wire.AfterState})
		return
	}
	defer time.AfterFunc(patience, session.Kill).Stop()
	_ = session.Send(wire.ToNode{Stop: wire.AtOnce})
	<-finished
}

func (v *visit) follow() (*wire.Done, error) {
	for room, queries := maxReport, 0; ; {
		message, size, err := v.session.Receive(wire.MaxFromNode)
		if message.IsQuery() {
			queries++
		}
		// These are not kept in memory.
		if message.Push == nil && message.Output == nil {
			room -= size
		}
		switch {
		case err != nil:
		case queries > maxQueries:
			err = fmt.Errorf("the node asks more than the limit of %d questions", maxQueries)
		case room < 0:
			err = fmt.Errorf("the node's report is larger than the limit of %d MiB", maxReport>>20)
		case message.Done != nil:
			return message.Done, nil
		case message.Risk:
			v.atRisk = true
		case message.Want != nil || message.Push != nil || message.IsQuery():
			err = v.session.Send(wire.ToNode{Reply: v.reply(message)})
		case v.hear != nil:
			err = v.hear(message)
		}
		if err != nil {
			return nil, err
		}
	}
}

func (v *visit) reply(question wire.FromNode) *wire.Reply {
	var reply wire.Reply
	offer, err := v.offer()
	switch {
	case err != nil:
	case question.Want != nil:
		reply.Pieces, err = offer.Read(question.Want)
	case question.Login:
		err = v.logInAgain()
	case question.Leaving != nil:
		err = v.leave(question.Leaving)
	case question.Push != nil && v.inbox != nil:
		err = v.inbox.take(question.Push)
	case question.Setting != "":
		setting := value.OrNone(v.project.OwnSettings().Field(question.Setting))
		reply.Mapping, err = wire.Encode(value.NewDict().With(question.Setting, setting))
	case question.Vault != nil && v.askVault == nil:
		err = errors.New("a node can ask Vault only once its pillar has loaded")
	case question.Vault != nil:
		reply.Mapping, err = v.askVault(*question.Vault)
	case question.Call != nil && v.call != nil:
		reply.Answer, err = v.call(*question.Call)
	case question.CallerMatches != "" && v.admits != nil:
		reply.Matches, err = v.admits(question.CallerMatches)
	case question.Mine == nil:
		err = errors.New("only states and the function of a command can call another node")
	case v.mine == nil:
		err = errors.New("grains and mine functions cannot read the mine")
	default:
		var answers *value.Dict
		answers, err = v.mine.Get(*question.Mine)
		if err == nil {
			reply.Mapping, err = wire.Encode(answers)
		}
	}
	if err != nil {
		return &wire.Reply{Error: err.Error()}
	}
	return &reply
}

// mapping does a task whose answer is a mapping.
func (v *visit) mapping(ctx context.Context, task *wire.Task) (*value.Dict, *wire.Done, error) {
	done, err := v.do(ctx, task)
	if err != nil {
		return nil, nil, err
	}
	answer, err := done.Answer.Dict()
	return answer, done, cmp.Or(done.Faults.Err(), err)
}

// grainsWith returns the node's grains, asking for the named one if the listing lacks it.
func (v *visit) grainsWith(ctx context.Context, name string) *value.Dict {
	if v.grainsErr != nil || v.sought[name] || v.grains.Field(name) != nil {
		return v.grains
	}
	if v.sought == nil {
		v.sought, v.grains = map[string]bool{"": true}, value.NewDict()
	}
	task := &wire.Task{Kind: wire.Grains}
	v.sought[name] = true
	if name != "" {
		task.Words = []string{name}
	}
	found, _, err := v.mapping(ctx, task)
	v.grainsErr = err
	if err != nil {
		found, v.grainsErr = v.recall(lastGrains, err)
	}
	for _, entry := range found.Entries() {
		v.grains.Put(entry)
	}
	if err == nil {
		secrets := &secret.Set{}
		secrets.Collect(v.grains)
		v.remember(lastGrains, v.grains, secrets)
	}
	return v.grains
}

// load renders the node's pillar, and connects only if that needs grains.
func (v *visit) load(ctx context.Context, request Request) (*node.Node, error) {
	source := v.mine
	if source == nil {
		source = mine.Table{}
	}
	override, asked := request.pillarOptions()
	member := v.controllerSide(ctx, v.name, func(name string) *value.Dict { return v.grainsWith(ctx, name) }, source, asked)
	defer member.Close()
	if request.Test {
		member.Preview() // the pillar's templates run here, and must not act
	}
	err := member.LoadPillar(ctx, override)
	if err == nil && !value.Equal(value.OrNone(member.Env.Pillar.Field(planKey)), value.OrNone(v.written)) {
		err = errors.New("the pillar's key gosalt says how to reach the node, so it cannot depend on grains, the mine or the function's arguments")
	}
	if err == nil {
		v.askVault = v.vaultFor(ctx, member)
	}
	return member, cmp.Or(v.grainsErr, member.Secrets().Error(err))
}

// taskFor returns a task with the node's pillar.
func taskFor(member *node.Node, kind wire.TaskKind) (*wire.Task, error) {
	data, err := wire.Encode(member.Env.Pillar)
	if err != nil {
		return nil, fmt.Errorf("the pillar: %w", err)
	}
	return &wire.Task{Kind: kind, Pillar: data, Applications: member.Applications, Secrets: member.Env.Keyring.SecretsIn(member.Env.Pillar)}, nil
}
