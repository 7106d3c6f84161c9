package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

const maxRuns = 200

// work is one job that gosalt and its peers each do.
type work struct {
	name string
	// contenders lays the input out below a folder. The first is gosalt.
	contenders func(dir string) ([]contender, error)
}

type contender struct {
	name string
	argv []string
	dir  string
	// mayFail accepts the exit status 1.
	mayFail bool
	// reset runs before each run, untimed. With warmUp, one untimed run comes first.
	reset  func() error
	warmUp bool
	// result digests what the last run produced, given the file with its output.
	result func(stdout string) (string, error)
}

// timing holds the medians of a contender's runs.
type timing struct {
	contender
	stdout    string
	runs      int
	wall, cpu time.Duration
	memoryKiB int64
}

type row struct {
	name    string
	timings []timing
}

func (w work) measure(dir string, budget time.Duration) (row, error) {
	measured := row{name: w.name}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return measured, err
	}
	contenders, err := w.contenders(dir)
	if err != nil {
		return measured, err
	}
	for _, c := range contenders {
		if _, err := exec.LookPath(c.argv[0]); err != nil {
			fmt.Fprintf(os.Stderr, "  %s is not on PATH\n", c.argv[0])
			continue
		}
		result, err := c.measure(filepath.Join(dir, c.name+".out"), budget)
		if err != nil {
			return measured, fmt.Errorf("%s: %w", c.name, err)
		}
		measured.timings = append(measured.timings, result)
	}
	return measured, nil
}

func (c contender) measure(stdout string, budget time.Duration) (timing, error) {
	if c.warmUp {
		if _, err := c.once(stdout); err != nil {
			return timing{}, err
		}
	}
	var runs []timing
	for start := time.Now(); len(runs) == 0 || len(runs) < maxRuns && time.Since(start) < budget; {
		run, err := c.once(stdout)
		if err != nil {
			return timing{}, err
		}
		runs = append(runs, run)
	}
	return timing{
		contender: c, stdout: stdout, runs: len(runs),
		wall:      median(runs, func(t timing) time.Duration { return t.wall }),
		cpu:       median(runs, func(t timing) time.Duration { return t.cpu }),
		memoryKiB: median(runs, func(t timing) int64 { return t.memoryKiB }),
	}, nil
}

func median[T cmp.Ordered](runs []timing, of func(timing) T) T {
	slices.SortFunc(runs, func(a, b timing) int { return cmp.Compare(of(a), of(b)) })
	return of(runs[len(runs)/2])
}

func (c contender) once(stdout string) (timing, error) {
	if c.reset != nil {
		if err := c.reset(); err != nil {
			return timing{}, err
		}
	}
	out, err := os.Create(stdout)
	if err != nil {
		return timing{}, err
	}
	defer out.Close()
	var stderr bytes.Buffer
	command := exec.Command(c.argv[0], c.argv[1:]...)
	command.Dir, command.Stdout, command.Stderr = c.dir, out, &stderr
	start := time.Now()
	if err := command.Run(); err != nil && (!c.mayFail || command.ProcessState.ExitCode() != 1) {
		printed, _ := os.ReadFile(stdout)
		return timing{}, fmt.Errorf("%w\n%.2000s%.2000s", err, stderr.String(), printed)
	}
	state := command.ProcessState
	return timing{wall: time.Since(start), cpu: state.UserTime() + state.SystemTime(), memoryKiB: state.SysUsage().(*syscall.Rusage).Maxrss}, nil
}

const peerHeading = `| Work | Program | Runs | Wall | CPU | Peak memory | Lead in wall time | in CPU |
|---|---|--:|--:|--:|--:|--:|--:|`

func (r row) String() string {
	text := ""
	own := r.timings[0]
	for i, t := range r.timings {
		name, lead := r.name, " | "
		if i > 0 {
			name, lead = "", fmt.Sprintf("%.1fx | %.1fx", t.wall.Seconds()/own.wall.Seconds(), t.cpu.Seconds()/own.cpu.Seconds())
		}
		text += fmt.Sprintf("| %s | %s | %d | %s | %s | %d MiB | %s |\n", name, t.name, t.runs, brief(t.wall), brief(t.cpu), t.memoryKiB>>10, lead)
	}
	return text
}

func brief(duration time.Duration) string {
	if duration < time.Second {
		return fmt.Sprintf("%.1f ms", duration.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", duration.Seconds())
}

func (r row) check() error {
	var own string
	for i, t := range r.timings {
		if t.result == nil {
			continue
		}
		result, err := t.result(t.stdout)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %s: %w", r.name, t.name, err)
		case i == 0:
			own = result
		case result != own:
			return fmt.Errorf("%s: the results of gosalt and %s differ", r.name, t.name)
		}
	}
	return nil
}
