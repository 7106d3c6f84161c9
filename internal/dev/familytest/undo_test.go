package familytest

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// undoRestores holds if undo gives back the machine as it was, or lists what it cannot take back.
// It does so too after a kill at a random moment of the run or of the undo.
func undoRestores(s sequence) bool {
	require.NoError(s, os.RemoveAll("/var/lib/gosalt/undo"))
	before := s.snapshot()
	start := time.Now()
	_, run := s.gosalt("apply", "main")
	applying := time.Since(start)
	if maps.Equal(before, s.snapshot()) {
		s.counts["changed nothing"]++
		return true
	}
	start = time.Now()
	exact, holds := s.undo(before, "the run: "+run)
	undoing := time.Since(start)
	if !exact {
		return holds
	}
	s.counts["taken back"]++
	words, span := []string{"apply", "main"}, applying
	switch s.random.IntN(3) {
	case 0: // the machine moves on
		s.gosalt(words...)
		return true
	case 1:
		s.gosalt(words...)
		words, span = []string{"undo"}, undoing
	}
	after, withChildren := time.Duration(s.random.Int64N(int64(span))), s.random.IntN(2) == 0
	if kill(s.T, s.command(words...), after, withChildren) {
		s.counts["kills of "+words[0]]++
	}
	_, holds = s.undo(before, fmt.Sprintf("%s killed after %s, with children: %t; the run: %s", words[0], after, withChildren, run))
	return holds
}

// pruneIsTakenBack deletes the states of a run. Prune must not fail, and undo must bring back all that it removes.
func pruneIsTakenBack(s sequence) bool {
	s.gosalt("apply", "main")
	require.NoError(s, os.WriteFile(s.dir+"/formulas/main.sls", []byte("nothing: test.nop"), 0o644))
	s.gosalt("apply", "main")
	require.NoError(s, os.RemoveAll("/var/lib/gosalt/undo"))
	before := s.snapshot()
	pruned, text := s.gosalt("prune")
	for _, state := range pruned.States {
		s.counts["pruned with "+state.Function]++
		if !assert.Equal(s, "changed", state.Status, "%sthe run: %s", s.label, text) {
			return false
		}
	}
	if len(pruned.States) == 0 {
		return true
	}
	exact, holds := s.undo(before, "the run: "+text)
	if exact {
		s.gosalt("prune")
	}
	return holds
}

func (s sequence) undo(before snapshot, history string) (exact, holds bool) {
	undone, text := s.gosalt("undo")
	admitted := false
	for _, state := range undone.States {
		if state.Status == "irreversible" {
			admitted = true
			why := state.Comment[strings.LastIndex(state.Comment, ": ")+2:]
			s.counts["listed: "+state.Function+": "+why]++
		}
	}
	if admitted {
		return false, true
	}
	differences := before.differences(s.snapshot())
	failed := strings.Contains(text, `"result": "failed"`)
	exact = assert.True(s, len(differences) == 0 && !failed, "%s%s\n%s\nundo: %s", s.label, strings.Join(differences, "\n"), history, text)
	return exact, exact
}
