package minion

import (
	"sync"

	"gosalt/internal/host"
)

// Moment is a machine between two effects. Equal moments show the same machine.
type Moment struct {
	view       host.View
	generation uint64
}

// Now returns the present moment.
func (e *Env) Now() Moment { return Moment{e.seen, e.View().Generation()} }

// looks holds the latest answer of each take that returns a T.
type looks[T any] struct {
	sync.Mutex
	latest map[string]look[T]
}

type look[T any] struct {
	at     Moment
	result T
}

// Look returns what take finds out about the machine, and calls it again only after an effect, so that
// many states with nothing to do share one look. Each T has one take, and callers must not change it.
func Look[T any](env *Env, take func(host.View) (T, error)) (T, error) { return LookAt(env, "", take) }

// LookAt is Look for a T that has a take for each key.
func LookAt[T any](env *Env, key string, take func(host.View) (T, error)) (T, error) {
	known := Remember[looks[T]](env)
	known.Lock()
	last := known.latest[key]
	known.Unlock()
	if last.at == env.Now() {
		return last.result, nil
	}
	result, err := take(env.View())
	if err != nil {
		return result, err
	}
	known.Lock()
	defer known.Unlock()
	if known.latest == nil {
		known.latest = map[string]look[T]{}
	}
	known.latest[key] = look[T]{at: env.Now(), result: result}
	return result, nil
}
