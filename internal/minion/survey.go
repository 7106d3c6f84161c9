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
func (e *Env) Now() Moment { return Moment{e.View(), e.View().Generation()} }

type survey[T any] struct {
	sync.Mutex
	at     Moment
	result T
}

// Survey returns what take finds out about the machine, and calls it again only after an effect, so that
// many states with nothing to do share one look. Each T has one take, and callers must not change it.
func Survey[T any](env *Env, take func(host.View) (T, error)) (T, error) {
	last := Remember[survey[T]](env)
	last.Lock()
	defer last.Unlock()
	if last.at != env.Now() {
		result, err := take(env.View())
		if err != nil {
			return result, err
		}
		last.at, last.result = env.Now(), result
	}
	return last.result, nil
}
