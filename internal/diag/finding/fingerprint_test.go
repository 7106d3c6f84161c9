package finding

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"gosalt/internal/diag"
)

// reportOn finds a fault in each line that is not empty.
func reportOn(root string, lines []string, severity Severity, nodes ...string) *Report {
	source := &diag.Source{Name: path.Join(root, "a.sls"), Text: strings.Join(lines, "\n")}
	set := Set{Root: root}
	for i, line := range lines {
		for _, node := range nodes {
			if line != "" {
				set.Add(node, New("bad", severity, diag.Errorf(source.At(i+1), "see %s and line %d", source.At(i+2), i)))
			}
		}
	}
	return set.Report("check", []string{"a", "b"})
}

func TestOnlyAnAddedFindingIsNewWhereverLinesAndProjectMove(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := rapid.SampledFrom([]string{"", "x", "y"})
		root := rapid.SampledFrom([]string{".", "site", "/srv/site", "../a b"})
		old := rapid.SliceOf(line).Draw(t, "lines")
		updated := slices.Clone(old)
		faults := 0
		for _, added := range rapid.SliceOf(line).Draw(t, "added") {
			updated = slices.Insert(updated, rapid.IntRange(0, len(updated)).Draw(t, "at"), added)
			faults += len(added)
		}
		before := reportOn(root.Draw(t, "old root"), old, Error, "a")
		since := reportOn(root.Draw(t, "root"), updated, Error, "a").Since(before)
		require.Len(t, since.Findings, faults)
		require.Len(t, before.Findings, since.Known)
	})
}

func TestAFindingThatGetsWorseIsNew(t *testing.T) {
	on := func(severity Severity, nodes ...string) *Report {
		return reportOn(".", []string{"x"}, severity, nodes...)
	}
	assert.Len(t, on(Error, "a").Since(on(Warning, "a")).Findings, 1)
	assert.Len(t, on(Error, "a", "b").Since(on(Error, "a")).Findings, 1)
	assert.Empty(t, on(Error, "a", "added").Since(on(Error, "a")).Findings)
	assert.Empty(t, on(Warning, "a", "b").Since(on(Error, "a")).Findings)
}

func TestFoldingHidesNoNewFinding(t *testing.T) {
	variants := func(count int) *Report {
		var set Set
		for i := range count {
			set.Add("a", New("bad", Error, diag.Errorf((&diag.Source{Name: "a.sls"}).At(1), "item %d", i)))
		}
		return set.Report("check", nil)
	}
	since := variants(maxVariants + 3).Since(variants(maxVariants + 2))
	require.Len(t, since.Findings, 1)
	assert.Equal(t, fmt.Sprint("item ", maxVariants+2), since.Findings[0].Message)
}
