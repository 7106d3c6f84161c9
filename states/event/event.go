// Package event holds the states that add an event to the record of the run.
package event

import (
	"context"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/event"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Send]("event.fire_master", "The same as event.send."),
		states.Define[Send]("event.send", "Adds an event to the record of the run, which gosalt history shows."),
		states.Define[Wait]("event.wait", "Sends an event when a watched state has changed."),
	}
}

type Send struct {
	Tag         string `salt:"name,required" doc:"The event's name."`
	ShowChanged bool   `salt:"show_changed" default:"true" doc:"Count the event as a change."`
	event.Payload
}

func (s Send) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	send := func(host.Host) error { return s.Record(env.Env, s.Tag) }
	if !s.ShowChanged {
		return states.Plan{Preview: states.Report{Comment: "Event fired"}, Record: send}, nil
	}
	changes := step.Change("tag", s.Tag).With("data", value.OrNone(s.Data))
	return step.Plan("Event would have been fired", "Event fired", changes, step.Writing(send)), nil
}

func (s Send) React(ctx context.Context, env *states.Env) (states.Plan, error) {
	if !s.ShowChanged {
		return states.Unchanged("Event fired"), nil // Plan has just sent it
	}
	return s.Plan(ctx, env)
}

type Wait struct {
	Send

	_ args.Inert `salt:"sfun"`
}

func (Wait) Plan(context.Context, *states.Env) (states.Plan, error) { return states.Plan{}, nil }

func (w Wait) React(ctx context.Context, env *states.Env) (states.Plan, error) {
	return w.Send.Plan(ctx, env)
}
