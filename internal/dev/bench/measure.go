package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const maxRuns = 200

// work is one job that gosalt and its peers each do.
type work struct {
	name string
	// contenders lays the input out below a folder. The first is gosalt.
	contenders func(dir string) ([]contender, error)
	goal       goal
}

// goal is the lead over one peer that the project aims at.
type goal struct {
	peer  string
	lead  float64
	inCPU bool
	// thrift is how many times gosalt's memory the peer must take, if that counts.
	thrift int64
	// floor is a second goal, beside the least that the job could take.
	floor *goal
}

func (g goal) isMet(own, peer timing) bool {
	lead := peer.wall.Seconds() / own.wall.Seconds()
	if g.inCPU {
		lead = peer.cpu.Seconds() / own.cpu.Seconds()
	}
	return lead >= g.lead && own.memoryKiB*g.thrift <= peer.memoryKiB
}

func (g goal) verdict(own, peer timing) string {
	text := fmt.Sprintf("%gx", g.lead)
	if g.lead < 1 {
		text = fmt.Sprintf("within %.2gx", 1/g.lead)
	}
	if g.inCPU {
		text += " in CPU"
	}
	if g.thrift > 0 {
		text += fmt.Sprintf(" in 1/%d of the memory", g.thrift)
	}
	if !g.isMet(own, peer) {
		return text + ", **missed**"
	}
	return text + ", met"
}

type contender struct {
	name string
	// program must be on PATH. It is the first of argv unless that is a wrapper.
	program   string
	argv, env []string
	dir       string
	// remote marks work that runs on other nodes, whose CPU time and memory are not seen.
	remote bool
	// metered marks a command that ends its standard error with the microseconds of CPU time that count.
	metered bool
	// mayFail accepts the exit status 1.
	mayFail bool
	// reset runs before each run, untimed. With warmUp, one untimed run comes first.
	reset  func() error
	warmUp bool
	// end follows the last run.
	end func() error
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
	goals   []goal
	timings []timing
}

func (w work) measure(ctx context.Context, dir string, budget time.Duration) (row, error) {
	measured := row{name: w.name, goals: []goal{w.goal}}
	if w.goal.floor != nil {
		measured.goals = append(measured.goals, *w.goal.floor)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return measured, err
	}
	contenders, err := w.contenders(dir)
	if err != nil {
		return measured, err
	}
	for _, c := range contenders {
		program := cmp.Or(c.program, c.argv[0])
		if _, err := exec.LookPath(program); err != nil {
			fmt.Fprintf(os.Stderr, "  %s is not on PATH\n", program)
			continue
		}
		result, err := c.measure(ctx, filepath.Join(dir, c.name+".out"), budget)
		if err != nil {
			return measured, fmt.Errorf("%s: %w", c.name, err)
		}
		measured.timings = append(measured.timings, result)
	}
	return measured, nil
}

func (c contender) measure(ctx context.Context, stdout string, budget time.Duration) (timing, error) {
	if c.warmUp {
		if _, err := c.once(ctx, stdout); err != nil {
			return timing{}, err
		}
	}
	var runs []timing
	for start := time.Now(); isWorthRepeating(len(runs), time.Since(start), budget); {
		run, err := c.once(ctx, stdout)
		if err != nil {
			return timing{}, err
		}
		runs = append(runs, run)
	}
	result := medians(runs)
	result.contender, result.stdout = c, stdout
	if c.end != nil {
		return result, c.end()
	}
	return result, nil
}

func medians(runs []timing) timing {
	return timing{
		runs:      len(runs),
		wall:      median(runs, func(t timing) time.Duration { return t.wall }),
		cpu:       median(runs, func(t timing) time.Duration { return t.cpu }),
		memoryKiB: median(runs, func(t timing) int64 { return t.memoryKiB }),
	}
}

// isWorthRepeating asks for five runs where they take under ten times the budget, and for more within it.
func isWorthRepeating(runs int, spent, budget time.Duration) bool {
	return runs == 0 || runs < 5 && spent < 10*budget || runs < maxRuns && spent < budget
}

func median[T cmp.Ordered](runs []timing, of func(timing) T) T {
	slices.SortFunc(runs, func(a, b timing) int { return cmp.Compare(of(a), of(b)) })
	return of(runs[len(runs)/2])
}

func (c contender) once(ctx context.Context, stdout string) (timing, error) {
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
	command := exec.CommandContext(ctx, c.argv[0], c.argv[1:]...)
	command.Dir, command.Stdout, command.Stderr = c.dir, out, &stderr
	command.Env = append(os.Environ(), c.env...)
	start := time.Now()
	if err := command.Run(); err != nil && (!c.mayFail || command.ProcessState.ExitCode() != 1) {
		printed, _ := os.ReadFile(stdout)
		return timing{}, fmt.Errorf("%w\n%.2000s%.2000s", err, stderr.String(), printed)
	}
	state := command.ProcessState
	if c.metered {
		spent, err := time.ParseDuration(stderr.String()[bytes.LastIndexByte(stderr.Bytes(), '\n')+1:] + "us")
		return timing{wall: time.Since(start), cpu: spent}, err
	}
	return timing{wall: time.Since(start), cpu: state.UserTime() + state.SystemTime(), memoryKiB: state.SysUsage().(*syscall.Rusage).Maxrss}, nil
}

// runScript is for the steps that are not timed.
func runScript(ctx context.Context, script, dir string, env ...string) error {
	_, err := contender{argv: []string{"sh", "-ec", script}, dir: dir, env: env}.once(ctx, os.DevNull)
	return err
}

const peerHeading = `| Work | Program | Runs | Wall | CPU | Peak memory | Lead in wall time | in CPU | Goal |
|---|---|--:|--:|--:|--:|--:|--:|---|`

func (r row) String() string {
	text := ""
	own := r.timings[0]
	for i, t := range r.timings {
		wall, cpu := t.wall.Seconds()/own.wall.Seconds(), t.cpu.Seconds()/own.cpu.Seconds()
		name, spent, memory, wallLead, cpuLead, verdict := "", brief(t.cpu), fmt.Sprintf("%d MiB", t.memoryKiB>>10), fmt.Sprintf("%.1fx", wall), fmt.Sprintf("%.1fx", cpu), ""
		if i == 0 {
			name, wallLead, cpuLead = r.name, "", ""
		}
		if t.remote {
			spent, memory, cpuLead = "", "", ""
		}
		if t.metered {
			memory = ""
		}
		for _, aim := range r.goals {
			if t.name == aim.peer {
				verdict = aim.verdict(own, t)
			}
		}
		text += "| " + strings.Join([]string{name, t.name, fmt.Sprint(t.runs), brief(t.wall), spent, memory, wallLead, cpuLead, verdict}, " | ") + " |\n"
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

// missed returns an error for each goal that is not met. One whose peer has not run is passed over.
func (r row) missed() (err error) {
	for _, aim := range r.goals {
		for _, peer := range r.timings {
			if peer.name == aim.peer && !aim.isMet(r.timings[0], peer) {
				err = errors.Join(err, fmt.Errorf("%s: the goal beside %s is missed", r.name, peer.name))
			}
		}
	}
	return err
}
