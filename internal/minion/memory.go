package minion

import (
	"context"
	"reflect"
	"strings"
	"sync"

	"gosalt/internal/host"
)

// Memory is what one node's run keeps between calls. The zero Memory is empty.
type Memory struct {
	// shared maps a type to the run's one value of it.
	shared sync.Map
	// answers maps the words of an imported template's command to its answer.
	answers sync.Map
}

// Remember returns the run's one T, which starts as the zero value. Each family keeps its own type there,
// such as file's accumulators.
func Remember[T any](env *Env) *T {
	stored, ok := env.Memory.shared.Load(reflect.TypeFor[T]())
	if !ok {
		stored, _ = env.Memory.shared.LoadOrStore(reflect.TypeFor[T](), new(T))
	}
	return stored.(*T)
}

// ForgetAnswers makes imported templates run their commands again. The engine calls it after a change.
func (m *Memory) ForgetAnswers() { m.answers.Clear() }

type importingKey struct{}

// Importing marks the context of a template that is being imported. Its commands are answered once until
// a state changes something, because a map.jinja asks the same question for each file that imports it.
func Importing(ctx context.Context) context.Context {
	return context.WithValue(ctx, importingKey{}, true)
}

type answer struct {
	command host.Command
	result  host.Result
}

// probing is a host on which an author's commands are probes.
type probing struct {
	host.Host
	memory *Memory
}

// Opaquely runs a formula's own Python, which is as much its author's as a command.
func (probing) Opaquely(effect func() error) error { return effect() }

func (p probing) Run(ctx context.Context, command host.Command) (host.Result, error) {
	if !command.Authored {
		return p.Host.Run(ctx, command)
	}
	if ctx.Value(importingKey{}) == nil {
		return p.Probe(ctx, command)
	}
	key := strings.Join(command.Argv, "\x00")
	if known, ok := p.memory.answers.Load(key); ok && reflect.DeepEqual(known.(answer).command, command) {
		return known.(answer).result, nil
	}
	result, err := p.Probe(ctx, command)
	// A guess costs nothing, and each use of one must show.
	if err == nil && !result.Guessed {
		p.memory.answers.Store(key, answer{command, result})
	}
	return result, err
}

func (p probing) Send(ctx context.Context, request host.Request) (host.Response, error) {
	if request.ReadOnly {
		return p.Query(ctx, request)
	}
	return p.Host.Send(ctx, request)
}

// Retcode is the exit status that the last execution function asked for, as a command's.
// It is kept with Remember.
type Retcode int
