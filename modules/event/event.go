// Package event is the functions that send events. There is no bus, so each goes into the record of its run.
package event

import (
	"context"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/journal"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[Fire]("event.fire", "Adds an event to the node's history."),
		modules.Define[Fire]("event.fire_master", "Adds an event to the node's history."),
		modules.Define[Send]("event.send", "Adds an event to the node's history."),
	}
}

// Payload is what an event carries.
type Payload struct {
	Data       value.Value `salt:"data" doc:"What the event carries."`
	WithGrains value.Value `salt:"with_grains" doc:"Add the grains: true, or a list of their names."`
	WithPillar value.Value `salt:"with_pillar" doc:"Add the pillar, with its secrets masked: true, or a list of its keys."`
	More       *value.Dict `salt:"kwargs,extra" doc:"Further keys of the data."`

	_ args.Inert       `salt:"preload"`
	_ args.Unsupported `salt:"with_env|with_env_opts"`
}

func (p Payload) data(env *minion.Env) value.Value {
	given, isMapping := p.Data.(*value.Dict)
	if !isMapping && !value.IsNone(p.Data) {
		return p.Data
	}
	data := p.More.Copy()
	if value.Truth(p.WithGrains) {
		data.With("grains", subset(env.Grains, p.WithGrains))
	}
	if value.Truth(p.WithPillar) {
		data.With("pillar", subset(env.Pillar, p.WithPillar))
	}
	value.Update(data, given, false)
	return data
}

func subset(all *value.Dict, wanted value.Value) *value.Dict {
	keys, isList := wanted.(*value.List)
	if !isList {
		return all
	}
	chosen := value.NewDict()
	for _, key := range keys.Items {
		if found := all.Get(key); found != nil {
			chosen.Set(key, found)
		}
	}
	return chosen
}

// sent holds the events that are not yet in the history.
type sent []journal.Event

// Record keeps an event for the history, which only a real run writes.
func (p Payload) Record(env *minion.Env, tag string) error {
	secrets := env.Keyring.Secrets
	data, err := pyjson.Append(nil, secrets.Value(p.data(env)), pyjson.Options{})
	if err != nil {
		return fmt.Errorf("the data of the event %s: %w", tag, err)
	}
	events := minion.Remember[sent](env)
	*events = append(*events, journal.Event{Tag: secrets.Text(tag), Data: data})
	return nil
}

// Take returns the events that were sent since it was last called.
func Take(env *minion.Env) []journal.Event {
	events := minion.Remember[sent](env)
	taken := *events
	*events = nil
	return taken
}

type Send struct {
	Tag string `salt:"tag,required" doc:"The event's name."`
	Payload
}

func (s *Send) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	if err := s.Record(env, s.Tag); err != nil {
		return nil, err
	}
	return value.Bool(true), nil
}

type Fire struct {
	Data value.Value `salt:"data,required" doc:"What the event carries."`
	Tag  string      `salt:"tag,required" doc:"The event's name."`

	_ args.Inert `salt:"preload|timeout"`
}

func (f *Fire) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return (&Send{Tag: f.Tag, Payload: Payload{Data: f.Data}}).Call(ctx, env, h)
}
