// Package master is what an orchestration can do with the nodes, as on a Salt master. A Fleet is real, or simulated
// offline, and previews a Job if it is asked to.
package master

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// ID is the controller's name, which its pillar is chosen by.
const ID = "controller_master"

// Fleet is safe for concurrent use.
type Fleet interface {
	// Select returns the names that match, in order.
	Select(context.Context, Target) ([]string, error)
	// Run returns an answer for each name, in their order.
	Run(ctx context.Context, names []string, job Job) ([]Answer, error)
	// AwaitBoot returns once a node answers from another boot than that of its last Job, or the context ends.
	AwaitBoot(ctx context.Context, name string) error
}

// ErrNoFleet is the fault of an orchestration's state or function in any other run.
var ErrNoFleet = diag.Errorf(diag.Pos{}, "it works on other nodes, so only gosalt orchestrate can run it").OfKind(args.ErrUnsupported)

// List is one of a master's two lists of nodes. The zero List is all nodes.
type List string

const (
	// Minions are those with an accepted key, which salt reaches, and Roster those of salt-ssh.
	Minions List = "minions"
	Roster  List = "roster"
)

// Target chooses nodes.
type Target struct {
	Words []string `salt:"tgt,required" doc:"The nodes."`
	Kind  string   `salt:"tgt_type|expr_form" default:"glob" doc:"The kind of target: glob, list, pcre, grain, pillar, nodegroup, compound and the like."`

	// Among limits the choice, where a master has such a list.
	Among List
}

// Expression returns the target as a matcher of its kind reads it.
func (t Target) Expression() string {
	if t.Kind == "compound" {
		return strings.Join(t.Words, " ")
	}
	return strings.Join(t.Words, ",")
}

// Named returns the nodes that the target spells out, for a project that lists none.
func (t Target) Named() []string {
	expression := t.Expression()
	switch {
	case t.Kind == "list":
		return strings.Split(expression, ",")
	case t.Kind == "compound" && strings.HasPrefix(expression, "L@") && !strings.Contains(expression, " "):
		return strings.Split(expression[2:], ",")
	case (t.Kind == "glob" || t.Kind == "compound") && !strings.ContainsAny(expression, "*?[ @"):
		return []string{expression}
	}
	return nil
}

// Job is a call of an execution function on each node.
type Job struct {
	Function  string
	Arguments value.Args
	// Preview keeps it from changing a node. Only the commands that it is given still run, as in a template.
	Preview bool
	Batch   Batch
	// Tolerated is how many nodes may fail before a Batch starts no more. Those of Excused do not count.
	Tolerated int
	Excused   []string
	// FalseFails gives the answer false the status 1.
	FalseFails bool
}

// ErrNotStarted is the fault of a node that a rollout has left out.
var ErrNotStarted = errors.New("not started")

// Answer is a node's part in a Job.
type Answer struct {
	Node string
	// Value is nil if the function gave none, for the reason in Err.
	Value   value.Value
	Retcode int
	Err     error
	// Secrets are those of the node's pillar, for the caller to mask.
	Secrets []string
}

// Failed reports whether the node has a fault or a status other than zero.
func (a Answer) Failed() bool { return a.Err != nil || a.Retcode != 0 }

// Reason says why a node failed: by its fault, or by those of its states that did not merely follow from another.
func (a Answer) Reason() string {
	if a.Err != nil {
		return a.Err.Error()
	}
	var lines []string
	switch answer := a.Value.(type) {
	case *value.List:
		lines = value.Texts(answer.Items)
	case *value.Dict:
		for _, entry := range answer.Entries() {
			state, _ := entry.Value.(*value.Dict)
			comment := value.Text(state.Field("comment"))
			if state.Field("result") == value.Bool(false) && !strings.HasPrefix(comment, "One or more requisite failed") {
				id := value.Text(cmp.Or(state.Field("__id__"), state.Field("name")))
				lines = append(lines, id+": "+comment+commandEnding(state.Field("changes")))
			}
		}
	case value.Bool:
		return "it answered " + value.Text(answer)
	}
	return cmp.Or(strings.Join(lines, "\n"), "its status is "+strconv.Itoa(a.Retcode)+lastWords(a.Value))
}

// commandEnding tells how a state's command failed, since Salt's comment says only that it ran.
func commandEnding(changes value.Value) string {
	outcome, _ := changes.(*value.Dict)
	status, _ := outcome.Field("retcode").(value.Int)
	if status == 0 {
		return ""
	}
	said := cmp.Or(lastWords(outcome.Field("stderr")), lastWords(outcome.Field("stdout")))
	return ", with status " + value.Text(status) + said
}

// lastWords returns the last line of a command's output after a colon, or nothing.
func lastWords(output value.Value) string {
	text, _ := output.(value.Str)
	trimmed := strings.TrimSpace(string(text))
	if trimmed == "" {
		return ""
	}
	return ": " + trimmed[strings.LastIndexByte(trimmed, '\n')+1:]
}

// Status returns the status of an answer to the job.
func (j Job) Status(answer value.Value, retcode int) int {
	if j.FalseFails && answer == value.Bool(false) {
		return cmp.Or(retcode, 1)
	}
	return retcode
}
