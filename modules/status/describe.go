package status

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// describe uses psutil's names, as Salt does. It leaves out the environment, which is no report's business.
func (p *process) describe(view host.View, booted int64) *value.Dict {
	seconds := func(field int) value.Value { return value.Float(float64(p.field(field)) / ticksPerSecond) }
	link := func(name string) value.Value {
		if info, _ := view.Lstat(folderOf(p.pid).Join(name)); info.Target != "" { // only its owner may look
			return value.Str(info.Target)
		}
		return value.None
	}
	states := map[string]string{
		"R": "running", "S": "sleeping", "D": "disk-sleep", "T": "stopped", "t": "tracing-stop", "Z": "zombie",
		"X": "dead", "I": "idle", "P": "parked",
	}
	times := value.NewDict().With("user", seconds(userTimeField)).With("system", seconds(systemTimeField)).
		With("children_user", seconds(childUserField)).With("children_system", seconds(childSystemField))
	memory := value.NewDict().With("rss", inBytes(p.status["VmRSS"])).With("vms", inBytes(p.status["VmSize"])).
		With("shared", inBytes(p.status["RssFile"]+p.status["RssShmem"])).With("text", inBytes(p.status["VmExe"])).
		With("data", inBytes(p.status["VmData"]+p.status["VmStk"]))
	return value.NewDict().With("pid", value.Int(p.pid)).With("ppid", value.Int(p.field(parentField))).
		With("name", value.Str(p.name)).With("cmdline", value.Strings(p.argv)).
		With("exe", link("exe")).With("cwd", link("cwd")).
		With("username", value.Str(owners{}.of(view, p))).With("status", value.Str(states[p.stat[0]])).
		With("create_time", value.Float(float64(booted*ticksPerSecond+p.field(startField))/ticksPerSecond)).
		With("nice", value.Int(p.field(niceField))).With("num_threads", value.Int(p.field(threadsField))).
		With("cpu_times", times).With("memory_info", memory)
}

type infoCall struct {
	PID   int      `salt:"pid,required" doc:"The process."`
	Names []string `salt:"attrs" doc:"Only these facts, such as name, cmdline, username or memory_info."`
}

func (c infoCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	booted, err := bootTime(h)
	if err != nil {
		return nil, err
	}
	found := readProcess(h, c.PID)
	if found == nil {
		return nil, fmt.Errorf("there is no process %d", c.PID)
	}
	all := found.describe(h, booted)
	if len(c.Names) == 0 {
		return all, nil
	}
	chosen := value.NewDict()
	for _, name := range c.Names {
		if all.Field(name) == nil {
			return nil, fmt.Errorf("attrs takes %s, not %s", strings.Join(slices.Collect(all.Names()), ", "), name)
		}
		chosen.With(name, all.Field(name))
	}
	return chosen, nil
}

type topCall struct {
	Count    int           `salt:"num_processes" default:"5" doc:"How many to describe."`
	Interval time.Duration `salt:"interval" default:"3" doc:"For how many seconds to measure."`
}

func (c topCall) Validate() error {
	if c.Count < 0 {
		return errors.New("num_processes cannot be below 0")
	}
	return nil
}

func (p *process) ticks() int64 { return p.field(userTimeField) + p.field(systemTimeField) }

func (c topCall) busiest(ctx context.Context, h host.Host) ([]*process, error) {
	before, err := listProcesses(h)
	if err != nil {
		return nil, err
	}
	earlier := map[int]int64{}
	for _, p := range before {
		earlier[p.pid] = p.ticks()
	}
	if err := h.Wait(ctx, c.Interval); err != nil {
		return nil, err
	}
	after, err := listProcesses(h)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(after, func(a, b *process) int {
		return cmp.Compare(b.ticks()-earlier[b.pid], a.ticks()-earlier[a.pid])
	})
	return after[:min(c.Count, len(after))], nil
}

func (c topCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	booted, err := bootTime(h)
	if err != nil {
		return nil, err
	}
	busiest, err := c.busiest(ctx, h)
	if err != nil {
		return nil, err
	}
	top := value.NewList()
	for _, p := range busiest {
		fact := p.describe(h, booted).Field
		command := fact("cmdline")
		if len(p.argv) == 0 {
			command = fact("name")
		}
		top.Append(value.NewDict().With("cmd", command).With("user", fact("username")).With("status", fact("status")).
			With("pid", fact("pid")).With("create_time", fact("create_time")).
			With("cpu", fact("cpu_times")).With("mem", fact("memory_info")))
	}
	return top, nil
}

type pidsCall struct{}

func (pidsCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	pids, err := listPIDs(h)
	if err != nil {
		return nil, err
	}
	return pids.List(), nil
}

type procsCall struct{}

func (procsCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	all, err := listProcesses(h)
	if err != nil {
		return nil, err
	}
	users := owners{}
	procs := value.NewDict()
	for _, p := range all {
		entry := value.NewDict().With("user", value.Str(users.of(h, p))).With("cmd", value.Str(p.shown()))
		procs.With(strconv.Itoa(p.pid), entry)
	}
	return procs, nil
}
