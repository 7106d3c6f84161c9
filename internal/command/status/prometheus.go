package status

import (
	"fmt"
	"io"
	"strings"

	"gosalt/engine/report"
)

type metric struct {
	name, help string
	// of returns false for a node that has no sample.
	of func(Node) (int64, bool)
}

func metrics() []metric {
	ran := func(number func(Node) int64) func(Node) (int64, bool) {
		return func(n Node) (int64, bool) { return number(n), n.Time != nil }
	}
	return []metric{
		{"node_up", "Whether the node has answered.", func(n Node) (int64, bool) { return one(n.Error == ""), true }},
		{"node_behind", "Whether the node lacks the controller's commit.", func(n Node) (int64, bool) {
			return one(n.Behind != nil && *n.Behind), n.Behind != nil
		}},
		{"last_run_timestamp_seconds", "When the last run began.", ran(func(n Node) int64 { return n.last.Start.Unix() })},
		{"last_run_success", "Whether nothing failed in it.", ran(func(n Node) int64 { return one(n.OK) })},
		{"last_run_changed_states", "How many states it changed.", ran(func(n Node) int64 { return int64(n.Changed) })},
		{"last_run_failed_states", "How many states failed.", ran(func(n Node) int64 { return int64(n.Failed) })},
		{"last_run_dirty", "Whether its tree had uncommitted changes.", ran(func(n Node) int64 { return one(n.Dirty) })},
	}
}

func one(truth bool) int64 {
	if truth {
		return 1
	}
	return 0
}

// WritePrometheus prints the text format that node_exporter's textfile collector reads.
func WritePrometheus(out io.Writer, nodes []Node) error {
	var text strings.Builder
	heading := func(name, help string) {
		fmt.Fprintf(&text, "# HELP gosalt_%s %s\n# TYPE gosalt_%[1]s gauge\n", name, help)
	}
	for _, metric := range metrics() {
		heading(metric.name, metric.help)
		for _, node := range nodes {
			if number, has := metric.of(node); has {
				fmt.Fprintf(&text, "gosalt_%s{node=%s} %d\n", metric.name, label(node.Node), number)
			}
		}
	}
	heading("last_run_info", "Who started it, and with which commit.")
	for _, node := range nodes {
		if node.Time != nil {
			fmt.Fprintf(&text, "gosalt_last_run_info{node=%s,user=%s,commit=%s} 1\n",
				label(node.Node), label(node.last.User), label(node.last.Commit))
		}
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// label knows the format's three escapes. Other control characters could steer a terminal.
func label(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(report.Printable(strings.ToValidUTF8(text, "?"))) + `"`
}
