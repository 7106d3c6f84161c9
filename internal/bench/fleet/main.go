// Command fleet measures gosalt apply --on: beside ssh and Ansible on test nodes, or on many stand-ins.
// Run it from the repository's root. docs/performance.md has the method and the figures.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

type bench struct {
	dir, gosalt                  string
	nodes, files, runs, standIns int
	pillarKeys                   int
	ansibleLimit                 time.Duration
}

func main() {
	var b bench
	flag.StringVar(&b.gosalt, "gosalt", "", "the static `binary` to time (default: build ./cmd/gosalt)")
	flag.IntVar(&b.nodes, "nodes", 20, "how many test nodes to boot, which needs root")
	flag.IntVar(&b.files, "files", 100, "how many templated files each node has")
	flag.IntVar(&b.runs, "runs", 9, "how often to time gosalt and ssh")
	flag.DurationVar(&b.ansibleLimit, "ansible-limit", time.Hour, "stop ansible-playbook after this long; 0 leaves it out")
	flag.IntVar(&b.standIns, "stand-ins", 0, "measure the controller's memory on this many stand-ins, in place of the test nodes")
	flag.IntVar(&b.pillarKeys, "pillar-keys", 2000, "how many more keys the pillar of a stand-in has")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := b.run(ctx)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "fleet:", err)
		os.Exit(1)
	}
}

func (b *bench) run(ctx context.Context) (err error) {
	if b.dir, err = os.MkdirTemp("", "gosalt-fleet"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if b.gosalt == "" {
		b.gosalt = filepath.Join(b.dir, "gosalt")
		if _, err := output(exec.CommandContext(ctx, "env", "CGO_ENABLED=0", "go", "build", "-o", b.gosalt, "./cmd/gosalt")); err != nil {
			return err
		}
	}
	if b.standIns > 0 {
		return b.measureMemory(ctx)
	}
	return b.compare(ctx)
}

func output(command *exec.Cmd) (string, error) {
	printed, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%.200s: %w\n%s", command, err, printed[max(len(printed)-2000, 0):])
	}
	return string(printed), nil
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func (b *bench) write(files map[string]string) error {
	for name, content := range files {
		file := filepath.Join(b.dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(content), 0o755); err != nil {
			return err
		}
	}
	return nil
}

// project returns a project whose nodes each have the templated files in the pillar's folder.
func (b *bench) project(names []string, parameters string) map[string]string {
	files := map[string]string{
		"classes/common.yml":      "applications: [site]\nparameters:\n  port: 8000\n" + parameters,
		"formulas/site/site.conf": "node {{ grains.id }}\nlisten {{ pillar.port + number }}\n",
		"formulas/site/init.sls": fmt.Sprintf(`{%% for number in range(%d) %%}
{{ pillar.folder }}/{{ number }}.conf:
  file.managed: [{source: salt://site/site.conf}, {template: jinja}, {context: {number: {{ number }} }}, {mode: 644}, {makedirs: true}]
{%% endfor %%}
`, b.files),
	}
	for _, name := range names {
		files["nodes/"+name+".yml"] = "classes: [common]\n"
	}
	return files
}

func nodeNames(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("n%04d", i+1)
	}
	return names
}
