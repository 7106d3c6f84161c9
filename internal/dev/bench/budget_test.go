package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gosalt/engine/project"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/engine/node"
	"gosalt/internal/dev/nodetest"
	"gosalt/pillar/reclass"
)

// margin is how far a count may grow past its recorded figure. Counts, unlike times, hold on any machine.
const margin = 1.15

func withinBudget(t *testing.T, what string, count, recorded int) {
	t.Helper()
	t.Logf("%s: %d", what, count)
	assert.LessOrEqual(t, float64(count), margin*float64(recorded), "%s grew from %d to %d; if that is meant, record the new figure", what, recorded, count)
}

func TestAllocations(t *testing.T) {
	apply := func(sls string) func(string) {
		return func(dir string) {
			project, err := project.Open(project.Layout{Fs: afero.NewOsFs(), Dir: dir})
			require.NoError(t, err)
			target := project.Node(t.Context(), "node0", project.ThisMachine(), node.Options{})
			job, err := target.Job(t.Context(), []string{sls})
			require.NoError(t, err)
			require.False(t, target.Run(t.Context(), job, node.WholeFiles, nil).Failed())
		}
	}
	inventory := func(dir string) {
		settings := reclass.DefaultSettings()
		settings.InventoryBaseURI = dir
		model, err := reclass.Open(afero.NewOsFs(), settings)
		require.NoError(t, err)
		printer := reclass.Printer{JSON: true, Pretty: true}
		nodes, err := printer.Resolve(t.Context(), model)
		require.NoError(t, err)
		require.NoError(t, printer.Inventory(io.Discard, nodes))
	}
	for _, work := range []struct {
		name           string
		lay            func(string, int) error
		run            func(dir string)
		size, recorded int
	}{
		{"one unchanged file", layFiles, apply("files"), 1, 3200},
		{"500 unchanged files", layFiles, apply("files"), 500, 114_000},
		{"a chain of 2,000 states", layChain, apply("chain"), 2000, 396_000},
		{"an inventory of 100 nodes", layFleet, inventory, 100, 276_000},
	} {
		dir := t.TempDir()
		require.NoError(t, os.Mkdir(dir+"/out", 0o755))
		require.NoError(t, work.lay(dir, work.size))
		withinBudget(t, "allocations for "+work.name, int(testing.AllocsPerRun(1, func() { work.run(dir) })), work.recorded)
	}
}

func TestSystemCalls(t *testing.T) {
	if runtime.GOOS != "linux" || exec.Command("strace", "-o", os.DevNull, "true").Run() != nil {
		t.Skip("needs strace")
	}
	gosalt := nodetest.Build(t)
	for _, work := range []struct{ files, fresh, unchanged int }{{1, 270, 110}, {500, 14_250, 2610}} {
		dir := t.TempDir()
		require.NoError(t, os.Mkdir(dir+"/out", 0o755))
		require.NoError(t, layFiles(dir, work.files))
		count := func() int {
			// Those on files, sockets and processes; the scheduler's and the allocator's vary from run to run.
			trace := filepath.Join(t.TempDir(), "trace")
			output, err := exec.Command("strace", "-f", "-qq", "-o", trace, "-e", "signal=none",
				"-e", "trace=%file,%network,read,pread64,write,close,fstat,fsync,fdatasync,fchmod,fchown,getdents64",
				gosalt, "apply", "files", "-C", dir, "--output", "json").CombinedOutput()
			require.NoError(t, err, "%s", output)
			calls, err := os.ReadFile(trace)
			require.NoError(t, err)
			return strings.Count(string(calls), "\n") - strings.Count(string(calls), "resumed>")
		}
		withinBudget(t, "system calls for new files", count(), work.fresh)
		withinBudget(t, "system calls for unchanged files", count(), work.unchanged)
	}
}
