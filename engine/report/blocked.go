package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/fatih/color"

	"gosalt/engine"
	"gosalt/internal/diag/phrase"
)

// Blocked prints the states of a run that failed only for a requisite, each under the failure that it goes back to.
func (t Text) Blocked(results []*engine.Result) {
	followers := map[*engine.Result][]*engine.Result{}
	causes := causesOf(results)
	for _, result := range results {
		if cause := causes[result]; cause != nil {
			followers[cause] = append(followers[cause], result)
		} else if result.Blocked {
			t.Result(result)
		}
	}
	for _, cause := range results {
		if len(followers[cause]) > 0 {
			t.fold(cause, followers[cause])
		}
	}
}

// causesOf leaves out a blocked state that leads to no failure, as when the preview of a prereq has failed.
func causesOf(results []*engine.Result) map[*engine.Result]*engine.Result {
	// A state comes after those that it needs, unless one of them is parallel.
	roots := map[int]*engine.Result{}
	causes := map[*engine.Result]*engine.Result{}
	for progress := true; progress; {
		progress = false
		for _, result := range results {
			if result.Status != engine.Failed || roots[result.Chunk.Index] != nil {
				continue
			}
			root := result
			if result.Blocked {
				root = firstRoot(result, roots)
				causes[result] = root
			}
			roots[result.Chunk.Index] = root
			progress = progress || root != nil
		}
	}
	return causes
}

func firstRoot(blocked *engine.Result, roots map[int]*engine.Result) *engine.Result {
	for _, need := range blocked.Needs() {
		if root := roots[need.Index]; root != nil {
			return root
		}
	}
	return nil
}

func (t Text) fold(cause *engine.Result, followers []*engine.Result) {
	const shown = 5
	var out strings.Builder
	heading := fmt.Sprintf("%s did not run, because the requisite %s failed:",
		phrase.Count(len(followers), "state"), Printable(firstLine(cause.Chunk.ID)))
	out.WriteString(t.Palette.paint(color.FgRed, heading) + "\n")
	for i, follower := range followers {
		if i == shown && len(followers) > shown+1 && !t.Verbose {
			fmt.Fprintf(&out, "    and %d more; -v lists them\n", len(followers)-shown)
			break
		}
		out.WriteString("    " + t.heading(color.Reset, "", follower.Chunk))
	}
	_, _ = io.WriteString(t.Out, out.String()) // as in Result
}
