package schedule

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"unicode"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/journal"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
)

const unitDir host.Path = "/etc/systemd/system"

// Name is the name of a job.
type Name string

func (n *Name) DecodeArg(given value.Value) error {
	*n = Name(value.Text(given))
	if *n == "" || strings.ContainsFunc(string(*n), unicode.IsControl) || !n.Timer().Valid() || !n.unit(".service").Valid() {
		return fmt.Errorf("%q cannot be the name of a job: it is empty, too long or more than a line", *n)
	}
	return nil
}

// Timer is the unit that starts the job.
func (n Name) Timer() host.UnitName { return n.unit(".timer") }

func (n Name) unit(kind string) host.UnitName {
	escape := strings.NewReplacer(`\`, `\x5c`, "/", `\x2f`, "@", `\x40`, "*", `\x2a`, "?", `\x3f`, "[", `\x5b`)
	return host.UnitNamed("gosalt-schedule-" + escape.Replace(string(n)) + kind)
}

func (n Name) file(kind string) host.Path { return unitDir.Join(string(n.unit(kind))) }

// Job is a call of a function, and when it is made.
type Job struct {
	Name     Name          `salt:"name,required" doc:"The job's name."`
	Function string        `salt:"function,required" doc:"The execution function, such as state.apply."`
	Args     []value.Value `salt:"job_args" doc:"Its positional arguments."`
	Keywords *value.Dict   `salt:"job_kwargs" doc:"Its named arguments."`
	Enabled  bool          `salt:"enabled" default:"true" doc:"With false, the timer is stopped."`
	Timing

	_ args.Inert       `salt:"maxrunning|jid_include|metadata|return_job|persist|offline"`
	_ args.Unsupported `salt:"returner|return_config|return_kwargs"`
}

func (j Job) Validate() error {
	_, err := j.settings()
	return err
}

func table(env *minion.Env) journal.Table { return journal.Open(env.Config.StateDir()).Schedule() }

// Entry is the job as the journal keeps it, and schedule.list shows it.
func (j Job) Entry() (*value.Dict, error) {
	settings, err := j.settings()
	if err != nil {
		return nil, err
	}
	entry := value.NewDict().With("name", value.Str(j.Name)).With("function", value.Str(j.Function))
	entry.With("args", value.NewList(j.Args...)).With("kwargs", j.Keywords.Copy())
	return entry.With("timer", value.Strings(settings)), nil
}

// units returns the text of each file. The arguments stay in the private journal, as they may be secret.
func (j Job) units(env *minion.Env) (map[host.Path]string, error) {
	settings, err := j.settings()
	if err != nil {
		return nil, err
	}
	command := []string{"/usr/bin/gosalt", "call"}
	if !env.View().RunMode().IsOffline() {
		if env.Config.CallFlags == nil {
			return nil, errors.New("a job could not find this run's project again: it needs one directory on this node that holds it all")
		}
		command = env.Config.Recall()
	}
	output := []string{"--out=quiet"}
	if strings.HasPrefix(j.Function, "state.") {
		output = []string{"--out=highstate", "--state-verbose=False", "--state-output=terse"}
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "$", "$$", "\n", `\n`)
	name, _ := pyjson.Append([]byte("name="), value.Str(j.Name), pyjson.Options{})
	var start strings.Builder
	if j.Splay.Start > 0 {
		fmt.Fprintf(&start, "ExecStartPre=sleep %d\n", j.Splay.Start)
	}
	start.WriteString("ExecStart=")
	for _, word := range slices.Concat(command, output, []string{"schedule.run_job", string(name), "force=True"}) {
		fmt.Fprintf(&start, `"%s" `, quote.Replace(word))
	}
	const head = "# Made by gosalt for a scheduled job.\n[Unit]\nDescription=Scheduled job of gosalt\n"
	return map[host.Path]string{
		j.Name.file(".service"): head + "Wants=network-online.target\nAfter=network-online.target\n\n" +
			"[Service]\nType=oneshot\nUser=root\nKillMode=process\n" + strings.TrimSpace(start.String()) + "\n",
		j.Name.file(".timer"): head + "\n[Timer]\n" + strings.Join(settings, "\n") + "\n\n[Install]\nWantedBy=timers.target\n",
	}, nil
}

// Status is what a machine has of a job.
type Status struct {
	// Entry is nil without the job.
	Entry *value.Dict
	Timer host.Unit
}

// Is reports whether the timer is on, or off, both now and at the next boot.
func (s Status) Is(enabled bool) bool {
	return s.Timer.Active == enabled && (s.Timer.Boot == host.Enabled) == enabled
}

func (n Name) Status(ctx context.Context, env *minion.Env) (Status, error) {
	entries, err := table(env).Load(env.View())
	if err != nil {
		return Status{}, err
	}
	entry, _ := entries.Field(string(n)).(*value.Dict)
	info, err := host.OrAbsent(env.View().Lstat(n.file(".timer")))
	if err != nil {
		return Status{}, err
	}
	if info.Kind == host.Absent {
		return Status{Entry: entry}, nil
	}
	timer, err := env.View().Unit(ctx, n.Timer())
	if err != nil {
		return Status{}, err
	}
	return Status{Entry: entry, Timer: timer}, nil
}

// InPlace reports whether Put would change nothing.
func (j Job) InPlace(env *minion.Env, status Status) (bool, error) {
	if !env.Functions.Has(j.Function) {
		return false, host.Missing("there is no function %s for the job to call", j.Function)
	}
	units, err := j.units(env)
	if err != nil {
		return false, err
	}
	for file, want := range units {
		text, err := host.ReadFile(env.View(), file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
		if string(text) != want {
			return false, nil
		}
	}
	entry, err := j.Entry()
	if err != nil {
		return false, err
	}
	// Both go through JSON, as the stored one has.
	stored, _ := pyjson.Append(nil, status.Entry, pyjson.Options{})
	wanted, err := pyjson.Append(nil, entry, pyjson.Options{})
	if err != nil {
		return false, err
	}
	return string(stored) == string(wanted) && status.Is(j.Enabled), nil
}

// Put makes or replaces the job. Its timer starts last, so that the next run finishes an interrupted change.
func (j Job) Put(ctx context.Context, env *minion.Env, h host.Host) error {
	units, err := j.units(env)
	if err != nil {
		return err
	}
	entry, err := j.Entry()
	if err != nil {
		return err
	}
	if err := j.Name.Switch(ctx, h, false); err != nil {
		return err
	}
	if err := table(env).Set(h, string(j.Name), entry); err != nil {
		return err
	}
	for _, file := range slices.Sorted(maps.Keys(units)) {
		if err := h.PutFile(file, host.Bytes(units[file]), host.Attrs{Mode: new(host.Mode(0o644))}); err != nil {
			return err
		}
	}
	if err := h.ReloadUnits(ctx); err != nil {
		return err
	}
	return j.Name.Switch(ctx, h, j.Enabled)
}

// Switch turns the timer on or off, now and for later boots. A job that is running goes on.
func (n Name) Switch(ctx context.Context, h host.Host, on bool) error {
	timer, err := h.Unit(ctx, n.Timer())
	if err != nil || !timer.Exists && !on {
		return err
	}
	actions := []host.UnitAction{host.Stop, host.Disable}
	if on {
		actions = []host.UnitAction{host.Enable, host.Start}
	}
	for _, action := range actions {
		if err := h.ControlUnit(ctx, n.Timer(), action, host.UnitOptions{}); err != nil {
			return err
		}
	}
	return nil
}

// Delete removes the job's entry last, so that the next run finishes an interrupted removal.
func (n Name) Delete(ctx context.Context, env *minion.Env, h host.Host) error {
	if err := n.Switch(ctx, h, false); err != nil {
		return err
	}
	if err := errors.Join(h.Remove(n.file(".timer")), h.Remove(n.file(".service"))); err != nil {
		return err
	}
	if err := h.ReloadUnits(ctx); err != nil {
		return err
	}
	return table(env).Set(h, string(n), nil)
}
