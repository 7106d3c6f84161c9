package heat

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/diag/finding"
)

const cluster = "../../../testdata/heat/cluster/"

func loadCluster(t testing.TB, changed map[string]string, parameters map[string]string) *Stack {
	fsys := afero.NewMemMapFs()
	for _, name := range append(threadedFiles(), "scripts/functions.sh", "env/lab.yaml") {
		text, isChanged := changed[name]
		if !isChanged {
			text = strings.Join(linesOf(t, name), "")
		}
		require.NoError(t, afero.WriteFile(fsys, name, []byte(text), 0o644))
	}
	return Load(Options{Fs: fsys, Template: "top.yaml", Environments: []string{"env/lab.yaml"}, Parameters: parameters})
}

func threadedFiles() []string {
	return []string{"top.yaml", "fragments/vm.yaml", "fragments/rack.yaml", "fragments/storage.yaml", "scripts/launch.sh"}
}

func linesOf(t testing.TB, name string) []string {
	data, err := os.ReadFile(cluster + name)
	require.NoError(t, err)
	return slices.Collect(strings.Lines(string(data)))
}

// placeOf returns "file:line" of the nearest line from start, in the given direction, that holds text.
func placeOf(file string, lines []string, start, direction int, text string) string {
	for !strings.Contains(lines[start], text) {
		start += direction
	}
	return fmt.Sprintf("%s:%d", file, start+1)
}

// expectedLoss returns the finding that must follow from the loss of a line, or "" if that does not thread the parameter.
func expectedLoss(t *testing.T, name, file, lost string, rest []string, at int) string {
	switch line := strings.TrimSpace(lost); {
	case line == name+":":
		return placeOf(file, rest, 0, 1, "get_param: "+name) + " " + string(unknownParameter)
	case strings.HasPrefix(line, name+": {") && name == "kubectl_version":
		return placeOf(file, rest, at-1, -1, " type: ") + " " + string(defaultFallback)
	case strings.HasPrefix(line, name+": {"):
		return placeOf(file, rest, at-1, -1, " type: ") + " " + string(missingParameter)
	case strings.HasPrefix(line, "$"+name+":"):
		return placeOf(file, rest, at-1, -1, "str_replace:") + " " + string(unfilledPlaceholder)
	case strings.Contains(line, "$"+name):
		return placeOf("fragments/vm.yaml", linesOf(t, "fragments/vm.yaml"), 0, 1, "$"+name) + " " + string(unusedKey)
	}
	return ""
}

func TestEachLostThreadingLineIsReportedInPlace(t *testing.T) {
	for _, sizes := range []map[string]string{nil, {"workers_size": "0", "storage_size": "0"}} {
		require.Empty(t, loadCluster(t, nil, sizes).Report().Findings)
		removed := 0
		for _, name := range []string{"kubernetes_container_runtime", "kubectl_version", "join_phrase"} {
			for _, file := range threadedFiles() {
				lines := linesOf(t, file)
				for i, line := range lines {
					rest := slices.Delete(slices.Clone(lines), i, i+1)
					if want := expectedLoss(t, name, file, line, rest, i); want != "" {
						removed++
						found := loadCluster(t, map[string]string{file: strings.Join(rest, "")}, sizes).Report().Findings
						assert.True(t, slices.ContainsFunc(found, func(f finding.Finding) bool {
							return fmt.Sprintf("%s:%d %s", f.File, f.Line, f.Code) == want && strings.Contains(f.Message, name)
						}), "without %s:%d, want %s in %v", file, i+1, want, found)
					}
				}
			}
		}
		assert.Equal(t, 33, removed)
	}
}

func BenchmarkThousandServers(b *testing.B) {
	top := strings.Replace(strings.Join(linesOf(b, "top.yaml"), ""), "max: 9", "max: 1000", 1)
	for b.Loop() {
		require.Len(b, loadCluster(b, map[string]string{"top.yaml": top}, map[string]string{"workers_size": "998"}).Report().Checked, 1000)
	}
}
