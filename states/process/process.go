// Package process ends processes.
package process

import (
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/status"
	"gosalt/states"
)

func States() []states.Definition {
	return []states.Definition{states.Define[Absent]("process.absent", "Signals the processes that match.")}
}

type Absent struct {
	Pattern string        `salt:"name,required" doc:"A part of the command line. gosalt itself is never a match."`
	User    string        `salt:"user" doc:"Only this user's processes."`
	Signal  status.Signal `salt:"signal" default:"15" doc:"A number, or a name such as KILL."`
}

func (a Absent) search() status.Search {
	return status.Search{Pattern: a.Pattern, User: a.User, Full: true}
}

func (a Absent) Validate() error { return a.search().Narrows() }

func (a Absent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	found, err := a.search().Find(env.View())
	if err != nil {
		return states.Plan{}, err
	}
	if len(found) == 0 {
		return states.Unchanged("No matching processes running"), nil
	}
	preview := report("%d processes will be killed", found)
	return states.Plan{Preview: preview, Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		reached, err := a.Signal.Send(ctx, host.Foreseeing(h), found)
		done := report("Killed %d processes", reached)
		if err != nil {
			return states.Report{Changes: done.Changes}, err
		}
		left, err := reached.AwaitEnd(ctx, h)
		if len(left) > 0 {
			done.Warnings = []string{"these processes are still running: " + value.Repr(left.List())}
		}
		return done, err
	}}, nil
}

func report(comment string, pids status.PIDs) states.Report {
	made := states.Report{Comment: fmt.Sprintf(comment, len(pids))}
	if len(pids) > 0 {
		made.Changes = value.NewDict().With("killed", pids.List())
	}
	return made
}
