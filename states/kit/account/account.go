// Package account plans the changes of users and groups. The shadow tools write several files one after
// another, so each change is noted in the journal first, and one that was killed is finished by the next run.
package account

import (
	"context"
	"encoding/json"
	"errors"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/value"
	"gosalt/states"
)

// Change is what a state is about to do to an account.
type Change[Note any] struct {
	Thing host.Thing
	// Note is what the next run would need in order to finish.
	Note Note
	// Preview needs only the changes that the arguments tell. Those that Apply reports replace them.
	Preview states.Report
	Apply   func(context.Context, host.Host) (states.Report, error)
}

// Plan guards the change against a kill.
func (c Change[Note]) Plan(env *states.Env) (states.Plan, error) {
	note, err := json.Marshal(c.Note)
	if err != nil {
		return states.Plan{}, err
	}
	return foretell(c.Preview, func(ctx context.Context, h host.Host) (states.Report, error) {
		if err := env.Journal.BeginWith(h, c.Thing, note); err != nil {
			return states.Report{}, err
		}
		report, err := c.Apply(ctx, h)
		if failure, ok := errors.AsType[tool.Failure](err); ok && failure.Status < 0 {
			return report, err // the tool alone was killed
		}
		return report, errors.Join(err, env.Journal.Finish(h, c.Thing))
	}), nil
}

// foretell gives a preview the changes that apply has made on its overlay, such as the next free uid.
func foretell(preview states.Report, apply func(context.Context, host.Host) (states.Report, error)) states.Plan {
	preview.Changes = preview.Changes.Copy()
	return states.Plan{Preview: preview, Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		report, err := apply(ctx, h)
		if err == nil {
			preview.Changes.Clear()
			value.Update(preview.Changes, report.Changes, false)
		}
		return report, err
	}}
}

// Planner plans a state on a machine whose account is whole.
type Planner func(*states.Env) (states.Plan, error)

// Finisher does what a killed tool had left to do.
type Finisher[Note any] func(ctx context.Context, h host.Host, name string, note Note) error

// Resume returns the state's own plan, after finishing a change of the account that was interrupted.
func Resume[Note any](env *states.Env, thing host.Thing, finish Finisher[Note], plan Planner) (states.Plan, error) {
	if !env.Journal.Unfinished(env.View(), thing) {
		return plan(env)
	}
	var note Note
	_ = json.Unmarshal(env.Journal.Note(env.View(), thing), &note) // without one, the files are still mended
	changes := value.NewDict().With("interrupted", value.Str("finished"))
	preview := states.Report{Comment: "An interrupted change of " + thing.String() + " is set to be finished", Changes: changes}
	if rest, err := plan(env); err == nil && rest.Apply != nil {
		preview.Comment += "\n" + rest.Preview.Comment
	}
	return foretell(preview, func(ctx context.Context, h host.Host) (states.Report, error) {
		if err := finish(ctx, h, thing.Name, note); err != nil {
			return states.Report{}, err
		}
		if err := env.Journal.Finish(h, thing); err != nil {
			return states.Report{}, err
		}
		report, err := applyOn(ctx, env, h, plan)
		report.Comment = "Finished an interrupted change of " + thing.String() + "\n" + report.Comment
		value.Update(changes, report.Changes, false)
		report.Changes = changes
		return report, err
	}), nil
}

func applyOn(ctx context.Context, env *states.Env, h host.Host, plan Planner) (states.Report, error) {
	there := *env
	there.Env = env.On(h)
	planned, err := plan(&there)
	if err != nil || planned.Apply == nil {
		return planned.Preview, err
	}
	return planned.Apply(ctx, h)
}

// Pending words the attributes that a user or group is about to get, as Salt does.
func Pending(kind string, attributes *value.Dict) string {
	text := "The following " + kind + " attributes are set to be changed:\n"
	for name, wanted := range attributes.All() {
		text += value.Text(name) + ": " + value.Text(wanted) + "\n"
	}
	return text
}
