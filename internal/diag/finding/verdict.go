package finding

import (
	"strings"

	"gosalt/internal/diag/phrase"
)

// Verdict says what apply would do on a node, whatever findings are silenced or known.
type Verdict string

const (
	Runs Verdict = "runs"
	// Fails means that the run starts, and that a state fails.
	Fails Verdict = "fails"
	// Refused means that no state runs.
	Refused Verdict = "refused"
	// Unknown means that the simulated node fails or refuses for a reason that a real one may not have.
	Unknown Verdict = "unknown"
	// Idle means that nothing gives the node a state.
	Idle Verdict = "idle"
)

// verdictLine returns a line such as "would run: web1, web2; would be refused: db1", or "" without Verdicts.
func (r *Report) verdictLine() string {
	const shown = 10
	if len(r.Verdicts) == 0 {
		return ""
	}
	nodes := map[Verdict][]string{}
	for _, node := range r.Checked {
		nodes[r.Verdicts[node]] = append(nodes[r.Verdicts[node]], node)
	}
	parts := []string{"would run: none"}
	if len(nodes[Runs]) > 0 {
		parts[0] = "would run: " + phrase.Some(nodes[Runs], shown)
	}
	for _, group := range []struct {
		verdict Verdict
		label   string
	}{{Fails, "would fail"}, {Refused, "would be refused"}, {Unknown, "cannot tell offline"}, {Idle, "without states"}} {
		if len(nodes[group.verdict]) > 0 {
			parts = append(parts, group.label+": "+phrase.Some(nodes[group.verdict], shown))
		}
	}
	return strings.Join(parts, "; ") + "\n"
}
