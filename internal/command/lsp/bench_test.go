package lsp

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var calico = flag.String("site", "", "a project with the calico model and its formulas, which the benchmarks copy and grow to 1,000 nodes")

const (
	calicoClass   = "classes/cluster/k8s-ha-calico/init.yml"
	calicoNode    = "nodes/_generated/ctl01.k8s-ha-calico.local.yml"
	calicoFormula = "formulas/salt-formula-linux/linux/system/kernel.sls"
)

func editCalico(b *testing.B) *editor {
	if *calico == "" {
		b.Skip("needs -site")
	}
	root := b.TempDir()
	require.NoError(b, os.CopyFS(root, os.DirFS(*calico)))
	compute, err := os.ReadFile(filepath.Join(root, "nodes/_generated/cmp1.k8s-ha-calico.local.yml"))
	require.NoError(b, err)
	for i := 2; i < 996; i++ {
		own := strings.NewReplacer("cmp1", fmt.Sprint("cmp", i), ".10.106", fmt.Sprintf(".%d.%d", 20+i/250, i%250)).Replace(string(compute))
		writeFiles(b, root, fmt.Sprintf("-- nodes/_generated/cmp%d.k8s-ha-calico.local.yml --\n%s", i, own))
	}
	e := startEditor(b, root)
	b.Cleanup(e.quit)
	return e
}

// measure adds the process's CPU time, which has the background check's too, and the slowest round.
func measure(b *testing.B, round func(i int)) {
	cpu := func() float64 {
		var usage syscall.Rusage
		require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e6
	}
	var slowest time.Duration
	before := cpu()
	for i := 0; b.Loop(); i++ {
		start := time.Now()
		round(i)
		slowest = max(slowest, time.Since(start))
	}
	b.ReportMetric((cpu()-before)/float64(b.N), "cpu-ms/op")
	b.ReportMetric(slowest.Seconds()*1000, "slowest-ms")
}

// BenchmarkAnswer asks about files that all nodes have. The check of those goes on meanwhile.
func BenchmarkAnswer(b *testing.B) {
	e := editCalico(b)
	places := map[string]object{
		"own":      e.write(calicoClass, e.content(calicoClass)+"parameters: {own: '${_param:single_‸address} ${_param:cluster_domain}'}\n"),
		"shared":   e.at(calicoClass, "${_param:cluster_‸domain}"),
		"template": e.at(calicoFormula, "system.kern‸el is"),
	}
	e.hover(places["shared"])
	for _, name := range []string{"shared", "own", "template"} {
		b.Run("hover/"+name, func(b *testing.B) {
			measure(b, func(int) { require.Contains(b, e.hover(places[name]), "# from") })
		})
		b.Run("definition/"+name, func(b *testing.B) {
			measure(b, func(int) {
				var answer []location
				require.NoError(b, e.call("textDocument/definition", places[name], &answer))
				require.NotEmpty(b, answer)
			})
		})
	}
}

// BenchmarkHoverAtOnce leaves the server no time to read the project after an edit.
func BenchmarkHoverAtOnce(b *testing.B) {
	e := editCalico(b)
	saved := e.content(calicoClass)
	round := func(i int) {
		require.Contains(b, e.hover(e.write(calicoClass, saved+fmt.Sprintf("parameters: {a%d: '${_param:cluster_‸domain}'}", i))), "# from")
	}
	round(-1)
	measure(b, round)
}

// BenchmarkFindings times from an edit to its finding. Neither slip keeps the rest of a node from being checked.
func BenchmarkFindings(b *testing.B) {
	for _, c := range []struct{ name, file, line string }{
		{"node", calicoNode, "applications: [%s]\n"},
		{"formula", calicoFormula, "\nslip:\n  test.%s: []\n"},
	} {
		b.Run(c.name, func(b *testing.B) {
			e := editCalico(b)
			saved := e.content(c.file)
			slip := func(i int) {
				word := fmt.Sprintf("slip%dx", i)
				e.write(c.file, saved+fmt.Sprintf(c.line, word))
				e.awaitSaying(c.file, word)
			}
			slip(-1)
			measure(b, slip)
		})
	}
}

// BenchmarkMemory makes 10,000 edits. It waits for a hover after each 20, and for the findings after each 100.
func BenchmarkMemory(b *testing.B) {
	e := editCalico(b)
	node, formula := e.content(calicoNode), e.content(calicoFormula)
	for b.Loop() {
		for i := 1; i <= 10_000; i++ {
			word := fmt.Sprintf("slip%dx", i)
			place := e.write(calicoNode, node+"  own: ${_param:single_‸address}"+word+"\n")
			if i%20 == 0 {
				e.write(calicoFormula, formula+"\nslip:\n  test."+word+": []\n")
				e.hover(place)
			}
			if i%100 == 0 {
				e.awaitSaying(calicoFormula, word)
			}
			if i%2000 == 0 {
				// Typing on keeps a check from starting, so the heap holds only what is kept.
				for more := range 200 {
					e.write(calicoNode, node+strings.Repeat("#", more))
					time.Sleep(pause / 10)
				}
				var stats runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&stats)
				b.ReportMetric(float64(stats.HeapAlloc>>20), fmt.Sprintf("MiB@%05d", i))
			}
		}
	}
}
