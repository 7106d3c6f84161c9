// Package salt holds the states of an orchestration, which work on other nodes.
package salt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/master"
	"gosalt/internal/minion/target"
	"gosalt/internal/value"
	"gosalt/modules/runner"
	"gosalt/states"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Function]("salt.function", "In an orchestration, calls an execution function on nodes."),
		states.Define[Runner]("salt.runner", "In an orchestration, calls one of Salt's runners."),
		states.Define[State]("salt.state", "In an orchestration, applies states on nodes."),
		states.Define[WaitForEvent]("salt.wait_for_event", "In an orchestration, waits until nodes have started again, as after a reboot."),
	}
}

// Step is the nodes of a state, and how carefully to go through them.
type Step struct {
	master.Target
	Batch     master.Batch `salt:"batch" doc:"How many nodes work at once: a number, or a share such as 25%. After a failure no more start."`
	Subset    int          `salt:"subset" doc:"Use only this many of the nodes, chosen at random."`
	Excused   names        `salt:"fail_minions" doc:"Nodes whose failure does not fail the state."`
	Tolerated int          `salt:"allow_fail" doc:"How many other nodes may fail."`
	InRoster  bool         `salt:"ssh" doc:"Choose among the nodes of the roster, and not among a master's accepted minions."`

	_ args.Inert       `salt:"roster|timeout|queue|concurrent|orchestration_jid"`
	_ args.Unsupported `salt:"ret|ret_config|ret_kwargs"`
}

// names is a list, or text with commas.
type names []string

func (n *names) DecodeArg(given value.Value) error {
	var words []string
	if err := args.Decode(&words, given); err != nil {
		return err
	}
	*n = strings.FieldsFunc(strings.Join(words, ","), func(char rune) bool { return char == ',' || char == ' ' })
	return nil
}

func (s Step) Check(env *minion.Env) error {
	if env.Fleet == nil {
		return master.ErrNoFleet
	}
	blank := target.Node{Nodegroups: env.Config.Nodegroups, Grains: value.NewDict(), Pillar: value.NewDict()}
	_, err := blank.Judge(s.Kind, s.Expression())
	return err
}

func (s Step) run(ctx context.Context, env *minion.Env, h host.Host, job master.Job) ([]master.Answer, error) {
	job.Batch = s.Batch
	job.Tolerated = s.Tolerated
	job.Excused = s.Excused
	if s.InRoster {
		s.Among = master.Roster
	}
	return runner.Reach(ctx, env, h, s.Target, s.Subset, job)
}

// verdict returns the step's failure, with each node's reason on a line of its own, or nil.
func (s Step) verdict(heading string, answers []master.Answer) error {
	var failed, left, reasons []string
	var deferred error
	for _, answer := range answers {
		switch {
		case errors.Is(answer.Err, host.ErrDeferred):
			deferred = answer.Err
		case errors.Is(answer.Err, master.ErrNotStarted):
			left = append(left, answer.Node)
		case answer.Failed() && !slices.Contains(s.Excused, answer.Node):
			failed = append(failed, answer.Node)
			reasons = append(reasons, answer.Node+": "+abridge(answer.Reason()))
		}
	}
	if len(failed) <= s.Tolerated && len(left) == 0 {
		return deferred
	}
	if len(left) > 0 {
		reasons = append(reasons, "not started: "+strings.Join(left, ", "))
	}
	return fmt.Errorf("%s on minions: %s\n%s", heading, strings.Join(failed, ", "), strings.Join(reasons, "\n"))
}

// abridge keeps one node with hundreds of failed states from burying the others. The step's changes have them all.
func abridge(reason string) string {
	const most = 20
	lines := strings.Split(reason, "\n")
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("and %d more lines", len(lines)-most))
	}
	return strings.Join(lines, "\n    ")
}

// ErrNoNodes is the fault of a step whose target matches nothing.
var ErrNoNodes = errors.New("No minions returned") //nolint:staticcheck // Salt's words

func (s Step) noNodes() error {
	return fmt.Errorf("%w: no node matches %s", ErrNoNodes, s.Expression())
}

// pendingStep is the latest step of a preview that would change something.
type pendingStep string

// ahead notes that a preview has passed a step whose changes later ones cannot see.
func ahead(env *states.Env) {
	if env.View().RunMode().IsPreview() {
		*minion.Remember[pendingStep](env.Env) = pendingStep(env.ID)
	}
}

// onNodes plans work whose report only the nodes can give. A preview therefore asks them while it plans.
func onNodes(ctx context.Context, env *states.Env, work func(context.Context, host.Host) (states.Report, error)) states.Plan {
	if !env.View().RunMode().IsPreview() {
		return states.Plan{Apply: work}
	}
	report, err := work(ctx, env.Host())
	earlier := string(*minion.Remember[pendingStep](env.Env))
	if err == nil && report.Changes.Len() == 0 {
		return states.Plan{Preview: report}
	}
	if errors.Is(err, errStates) && earlier != "" {
		report.Warnings = append(report.Warnings, err.Error(), "the nodes were asked as they are now, before "+earlier+" has run")
		err = host.ErrDeferred
	}
	ahead(env)
	return states.Plan{Preview: report, Apply: func(context.Context, host.Host) (states.Report, error) { return report, err }}
}
