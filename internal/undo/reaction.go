package undo

import (
	"context"
	"slices"
	"strings"

	"gosalt/internal/host"
)

// reaction is a restart, a reload or a command that changes of other states have called for.
type reaction struct {
	// Triggers are those states. Without any, every change calls for it.
	Triggers []int           `json:"triggers,omitempty"`
	Unit     host.UnitName   `json:"unit,omitempty"`
	Action   host.UnitAction `json:"action,omitempty"`
	Command  *host.Command   `json:"command,omitempty"`
	Guards   Guards          `json:"guards,omitzero"`
	// Follows marks a command that only puts files in force, so that nothing is lost without it.
	Follows bool `json:"follows,omitempty"`
}

// keepReaction adds the state's triggers and guards.
func (r *Recording) keepReaction(due reaction) {
	due.Triggers = r.triggers
	if r.guards != nil {
		due.Guards = *r.guards
	}
	var commands []host.Command
	if due.Command != nil {
		commands = append(commands, *due.Command)
	}
	for _, asked := range due.Guards.Asked {
		commands = append(commands, asked.Command)
	}
	hasSecretInput := slices.ContainsFunc(commands, func(one host.Command) bool { return r.isSecret(one.Stdin) })
	switch {
	case hasSecretInput || r.holdsSecret(host.Running(commands...)...):
		r.lose("its reaction, which holds a secret and so is not made again")
	case due.Guards.CallsFunction:
		r.lose("its reaction, whose onlyif or unless calls a function and so is not made again")
	default:
		r.write(line{React: &due})
	}
}

// react makes, in the run's order, the reactions to the states of which something has been restored.
func (r *restorer) react(ctx context.Context) {
	fired := map[int]bool{}
	started := map[host.UnitName]bool{}
	reloadsUnits := false
	for _, step := range r.steps {
		if !step.isRestored() || r.journal.Holds(host.Path(step.thing().Name)) {
			continue
		}
		fired[step.state] = true
		_, isFile := step.subject.(*file)
		reloadsUnits = reloadsUnits || isFile && strings.Contains(step.thing().Name, "/systemd/")
	}
	if reloadsUnits {
		_ = r.ReloadUnits(ctx) // systemd may not be running
	}
	for _, step := range r.steps {
		if kept, isRecord := step.subject.(*record); isRecord && len(kept.After) > 0 && step.isRestored() {
			step.end(r.act(ctx, kept.After))
		}
	}
	followed := map[string]bool{}
	for _, due := range r.reactions {
		calledFor := len(due.React.Triggers) == 0 && len(fired) > 0 ||
			slices.ContainsFunc(due.React.Triggers, func(trigger int) bool { return fired[trigger] })
		switch {
		case calledFor && due.React.Follows:
			if line := strings.Join(due.React.Command.Argv, " "); !followed[line] {
				followed[line] = true
				err := r.act(ctx, host.Running(*due.React.Command))
				r.reacted = append(r.reacted, Item{State: r.states[due.State], What: line, Action: "run", Err: err})
			}
		case !calledFor && due.React.Command != nil && !due.React.Follows:
			r.lost = append(r.lost, line{State: due.State, Lost: "a command"})
		case !calledFor || started[due.React.Unit] && due.React.Command == nil:
		case !due.React.Guards.admit(ctx, r):
			r.lost = append(r.lost, line{State: due.State, Lost: "its reaction, which its creates, onlyif or unless now holds back"})
		case due.React.Command != nil:
			fired[due.State] = true
			r.runAgain(ctx, due.State, due.React)
		default:
			fired[due.State] = true
			started[due.React.Unit] = true
			r.restart(ctx, due.State, due.React)
		}
	}
}

// restart also starts a service that the change has left dead.
func (r *restorer) restart(ctx context.Context, state int, due *reaction) {
	before := r.byKey[(&unit{Name: due.Unit, Aspect: running}).key()]
	now, err := r.Unit(ctx, due.Unit)
	if before == nil || !before.subject.(*unit).On || err == nil && !now.Exists {
		return
	}
	action := due.Action
	if !now.Active {
		action = host.Restart
	}
	if err == nil {
		err = r.ControlUnit(ctx, due.Unit, action, host.UnitOptions{})
	}
	done := string(action) + "ed" + due.Guards.proviso(r)
	r.reacted = append(r.reacted, Item{State: r.states[state], What: before.thing().String(), Action: done, Err: err})
}

// runAgain passes over a command that is about a file which is no longer there.
func (r *restorer) runAgain(ctx context.Context, state int, due *reaction) {
	command := *due.Command
	text := strings.Join(command.Argv, " ") + " " + string(command.Dir) + " "
	for _, touched := range r.entries {
		path, isFile := touched.subject.(*file)
		if !isFile || !strings.Contains(text, string(path.Path)) {
			continue
		}
		if info, _ := lstat(r, path.path()); info.Kind == host.Absent && (path.Kind == host.Absent || path.Touched) {
			r.lost = append(r.lost, line{State: state, Lost: "a command, which is not run again since " + string(path.Path) + " is gone"})
			return
		}
	}
	err := r.act(ctx, host.Running(command))
	r.reacted = append(r.reacted, Item{State: r.states[state], What: "its command", Action: "run again" + due.Guards.proviso(r), Err: err})
}
