// Package status reports each node's last run: as a table, as JSON lines, or for Prometheus.
package status

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"gosalt/engine/report"
	"gosalt/internal/command/fleet"
	"gosalt/internal/command/fleet/ssh"
	"gosalt/internal/diag/phrase"
	"gosalt/internal/minion/journal"
)

// Verdict is a node in a word.
type Verdict string

const (
	OK          Verdict = "ok"
	Failed      Verdict = "failed"
	Behind      Verdict = "behind"
	Ahead       Verdict = "ahead"
	NeverRun    Verdict = "never run"
	Unreachable Verdict = "unreachable"
	// Unread is for any other reason why a node has not answered.
	Unread Verdict = "unknown"
)

// Node is a line of --output json. What is not known is null.
type Node struct {
	Node    string  `json:"node"`
	Verdict Verdict `json:"status"`
	// OK is the result of the last run.
	OK      bool       `json:"ok"`
	Behind  *bool      `json:"behind"`
	Time    *time.Time `json:"time"`
	User    *string    `json:"user"`
	From    *string    `json:"from"`
	Commit  *string    `json:"commit"`
	Dirty   bool       `json:"dirty"`
	Changed int        `json:"changed"`
	Failed  int        `json:"failed"`
	Error   string     `json:"error,omitempty"`

	last journal.Entry
}

// Of judges a node's answer.
func Of(answer fleet.Journal) Node {
	node := Node{Node: answer.Node, Verdict: verdictOf(answer)}
	if answer.Err != nil {
		node.Error = answer.Err.Error()
	}
	if answer.Lag != fleet.Unknown {
		node.Behind = new(answer.Lag == fleet.Behind)
	}
	last := answer.Standing.Last
	if last == nil {
		return node
	}
	node.last = *last
	node.OK = last.OK()
	node.Time = new(last.Start.UTC().Truncate(time.Second))
	node.User = known(last.User)
	node.From = known(last.From)
	node.Commit = known(last.Commit)
	node.Dirty = last.Dirty
	node.Changed = last.Changed
	node.Failed = last.Failed
	return node
}

func known(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func verdictOf(answer fleet.Journal) Verdict {
	switch last := answer.Standing.Last; {
	case errors.Is(answer.Err, ssh.ErrUnreachable):
		return Unreachable
	case answer.Err != nil:
		return Unread
	case last == nil:
		return NeverRun
	case !last.OK():
		return Failed
	case answer.Lag == fleet.Behind:
		return Behind
	case answer.Lag == fleet.Ahead:
		return Ahead
	}
	return OK
}

// WriteJSON prints a line for each node.
func WriteJSON(out io.Writer, nodes []Node) error {
	encoder := json.NewEncoder(out)
	for _, node := range nodes {
		if err := encoder.Encode(node); err != nil {
			return err
		}
	}
	return nil
}

// WriteText prints a table, and below it the nodes that need a look.
func WriteText(out io.Writer, nodes []Node) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NODE\tSTATUS\tLAST RUN\tBY\tCOMMIT\tRESULT")
	byVerdict := map[Verdict][]string{}
	for _, node := range nodes {
		byVerdict[node.Verdict] = append(byVerdict[node.Verdict], node.Node)
		fmt.Fprintf(table, "%s\t%s\t%s\n", fleet.Label(node.Node), node.Verdict, strings.Join(node.cells(), "\t"))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	parts := []string{fmt.Sprintf("%d ok", len(byVerdict[OK]))}
	for _, verdict := range []Verdict{Failed, Behind, Ahead, NeverRun, Unreachable, Unread} {
		if names := byVerdict[verdict]; len(names) > 0 {
			parts = append(parts, fmt.Sprintf("%d %s (%s)", len(names), verdict, fleet.Labels(names)))
		}
	}
	_, err := fmt.Fprintf(out, "%s: %s\n", phrase.Count(len(nodes), "node"), strings.Join(parts, ", "))
	return err
}

func (n Node) cells() []string {
	cells := []string{"", "", "", n.Error}
	if n.Time != nil {
		cells = []string{phrase.Age(time.Since(*n.Time)) + " ago", n.last.User, n.last.String(), report.RunResult(n.last)}
	}
	for i, cell := range cells {
		cells[i] = cmp.Or(report.Printable(strings.Join(strings.Fields(cell), " ")), "-")
	}
	return cells
}
