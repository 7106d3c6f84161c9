package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"gosalt/engine"
	"gosalt/engine/node"
	"gosalt/internal/command/fleet/ssh"
	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/diag"
	"gosalt/internal/minion/master"
	"gosalt/internal/minion/mine"
	"gosalt/internal/minion/peer"
	"gosalt/internal/value"
)

// Of one node, log messages past maxLogs are dropped, and states past maxStates are refused.
const (
	maxLogs   = 1000
	maxStates = 100_000
)

// Request is the work for each node: a function if one is named, and otherwise states.
type Request struct {
	// Kind, if set, is wire.Undo or wire.Prune, in place of the node's states.
	Kind wire.TaskKind
	// SLS holds, for Prune, the things to dismiss.
	SLS       []string
	Test      bool
	Function  string
	Arguments value.Args
	// FalseFails gives the answer false the status 1.
	FalseFails bool
	// Exclude holds globs for the SLS files and IDs to leave out. Drift adds those of the pillar's gosalt:drift.
	Exclude []string
	Drift   bool
	// Follow passes on the output of the states' commands.
	Follow bool

	checkOnly bool
}

func (r Request) isPreview() bool {
	return r.Test || node.IsPreviewCall(r.Function, r.Arguments, false)
}

func (r Request) changesStates() bool { return r.appliesStates() && !r.isPreview() }

func (r Request) needsPillar() bool {
	return r.Function == "" && r.Kind != wire.Undo || node.NeedsPillar(r.Function)
}

// appliesStates is false for one-off functions, which have no order among nodes to keep.
func (r Request) appliesStates() bool {
	return r.Function == "" || strings.HasPrefix(r.Function, "state.")
}

// pillarOptions returns the arguments of a function that bear on how the pillar renders.
func (r Request) pillarOptions() (override *value.Dict, asked environments) {
	if r.appliesStates() {
		override, _ = r.Arguments.Keywords.Field("pillar").(*value.Dict)
	}
	if r.appliesStates() || strings.HasPrefix(r.Function, "pillar.") {
		asked = environmentsIn(r.Arguments.Keywords)
	}
	return override, asked
}

// Status is what became of a node.
type Status string

const (
	OK     Status = "ok"
	Failed Status = "failed"
	// Unreachable nodes have not been changed; Lost ones may have been, beyond what they reported.
	Unreachable Status = "unreachable"
	Lost        Status = "lost"
	NotStarted  Status = "not started"
)

// Result is a node's part in a rollout. All text in it is the node's word: print it through Summary or as data.
type Result struct {
	Node  string
	Stage float64
	// Outcome holds the states, and any fault of the node as a whole.
	*engine.Outcome
	// Test says that the states were only previewed.
	Test bool
	// Answer and Retcode are those of a function. Answer is nil if there is none.
	Answer  value.Value
	Retcode int
	Logs    []wire.Log
	Elapsed time.Duration

	// secrets are those of the node's pillar, and boot names the boot that it answered from.
	secrets []string
	boot    string
	ended   time.Time
	// lockedOut stops any rollout.
	lockedOut bool
}

// Status sums the result up.
func (r *Result) Status() Status {
	switch {
	case errors.Is(r.Err, master.ErrNotStarted):
		return NotStarted
	case errors.Is(r.Err, ssh.ErrUnreachable):
		return Unreachable
	case errors.Is(r.Err, ssh.ErrLost):
		return Lost
	case r.Failed() || r.Retcode != 0:
		return Failed
	}
	return OK
}

// run does the request on one node. observe takes turns at the observer.
func (f *Fleet) run(ctx context.Context, planned *plan, request Request, observe func(func(Observer))) *Result {
	start := time.Now()
	result := &Result{Node: planned.name, Stage: planned.Stage, Outcome: &engine.Outcome{}, Test: request.Test}
	v := &visit{Fleet: f, plan: planned}
	defer v.close()
	v.inbox = f.inboxFor(planned.name, request)
	defer v.inbox.close()
	readsMine := false
	// Other readers share what is gathered for this one, so its time limit must not end that.
	peers := f.mineFor(ctx, planned.name)
	var reasons error
	keepReasons := func(err error) {
		if lacking, ok := errors.AsType[*guardedError](err); ok && reasons == nil {
			reasons = lacking.reasons
		}
	}
	v.mine = mineFunc(func(query mine.Query) (*value.Dict, error) {
		readsMine = true
		answers, err := peers.Get(query)
		keepReasons(err)
		return answers, err
	})
	v.call = func(call wire.PeerCall) (wire.Data, error) {
		answer, err := f.callFor(ctx, planned.name, request, call)
		keepReasons(err)
		return answer, err
	}
	started := 0
	observe(func(o Observer) { o.Progress(planned.name, "connecting") })
	v.hear = func(message wire.FromNode) error {
		if now := message.Starting; now != nil {
			started++
			observe(func(o Observer) { o.Progress(planned.name, fmt.Sprintf("%d/%d %s", started, now.Total, now.State)) })
		}
		if printed := message.Output; printed != nil && request.Follow {
			observe(func(o Observer) { o.Output(planned.name, printed.State, printed.Line) })
		}
		return result.hear(message)
	}
	limited, cancel := f.withTimeLimit(ctx)
	defer cancel()
	if err := v.perform(limited, request, result); err != nil {
		result.Err = err
	}
	if cause := context.Cause(limited); result.Err != nil && errors.Is(cause, ErrTimeLimit) {
		result.Err = cause
	}
	result.Warnings = slices.Concat(result.Warnings, v.warnings, diag.Split(reasons))
	if readsMine {
		result.Warnings = append(result.Warnings, f.Recalled()...)
	}
	if note := v.inbox.summary(); note != "" {
		result.Logs = append(result.Logs, wire.Log{Level: slog.LevelInfo, Message: note})
	}
	result.lockedOut = v.lockedOut
	result.ended = time.Now()
	result.Elapsed = result.ended.Sub(start)
	return result
}

func (r *Result) hear(message wire.FromNode) error {
	switch {
	case message.Log != nil && len(r.Logs) < maxLogs:
		r.Logs = append(r.Logs, *message.Log)
	case message.Finished != nil:
		if len(r.Results) == maxStates {
			return fmt.Errorf("the node reports more than the limit of %d states", maxStates)
		}
		state, err := message.Finished.Result()
		if err != nil {
			return err
		}
		r.Results = append(r.Results, state)
	}
	return nil
}

func (v *visit) perform(ctx context.Context, request Request, result *Result) error {
	member, fault := v.load(ctx, request)
	if fault != nil && (request.needsPillar() || v.grainsErr != nil) {
		return fault
	}
	if fault != nil {
		// Half a pillar, or its ciphertext, would give wrong answers.
		member.Env.Pillar = value.NewDict()
		first, _, _ := strings.Cut(fault.Error(), "\n")
		v.warnings = append(v.warnings, diag.Errorf(diag.Pos{}, "the command runs without the pillar: %s", first))
	}
	task, err := taskFor(member, cmp.Or(request.Kind, wire.Apply))
	if err != nil {
		return err
	}
	task.Words = request.SLS
	task.Test = request.Test
	task.Unsure = fault != nil
	task.Guard = v.access.Guard
	task.Follow = request.Follow
	task.Exclude = request.Exclude
	task.Stamp = v.stamp()
	task.Stamp.Node = v.name
	// Rendering the pillar may have opened another branch.
	task.Stamp.Remotes = v.project.Remotes()
	if request.Drift {
		task.Exclude = slices.Concat(request.Exclude, v.drift.Exclude)
	}
	if request.checkOnly {
		task.Kind = wire.Check
	}
	if request.Function != "" {
		task.Kind = wire.Call
		if task.Call, err = wire.PeerCallOf(peer.Call{Function: request.Function, Arguments: request.Arguments}); err != nil {
			return err
		}
	}
	done, err := v.do(ctx, task)
	if err != nil {
		return err
	}
	outcome := done.Outcome(result.Results)
	outcome.Warnings = slices.Concat(member.Warnings, outcome.Warnings)
	result.Outcome = outcome.Masked(member.Secrets())
	result.Test = done.Test
	result.secrets = task.Secrets
	result.boot = done.Boot
	if task.Kind == wire.Call && outcome.Err == nil {
		result.Answer, err = done.Answer.Value()
	}
	result.Retcode = master.Job{FalseFails: request.FalseFails}.Status(result.Answer, done.Retcode)
	return err
}
