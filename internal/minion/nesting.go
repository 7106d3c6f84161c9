package minion

import (
	"context"
	"fmt"
)

// The limits of templates and runs that start one another. Real trees stay below half of the depth.
const (
	maxNesting = 24
	// maxDeepCalls bounds those past half that depth, since each level may start several.
	maxDeepCalls = 10_000
)

// ErrRunaway is the fault of templates and state.* functions that start each other without end.
var ErrRunaway = fmt.Errorf("templates and state functions start each other deeper than the limit of %d levels, or too often; does one start itself?", maxNesting)

type nestingKey struct{}

type nesting struct {
	depth int
	// outermost is shared by all levels.
	outermost *nest
}

type nest struct {
	deepCalls int
	ranAway   bool
}

// Nested runs work that may lead to more of its kind. Past a limit all levels fail, also those that would
// pass over an inner error, as the state functions do.
func Nested[T any](ctx context.Context, work func(context.Context) (T, error)) (none T, err error) {
	level, within := ctx.Value(nestingKey{}).(nesting)
	if !within {
		level.outermost = &nest{}
	}
	shared := level.outermost
	level.depth++
	if level.depth > maxNesting/2 {
		shared.deepCalls++
	}
	shared.ranAway = shared.ranAway || level.depth > maxNesting || shared.deepCalls > maxDeepCalls
	if shared.ranAway {
		return none, ErrRunaway
	}
	result, err := work(context.WithValue(ctx, nestingKey{}, level))
	if shared.ranAway && err == nil {
		return none, ErrRunaway
	}
	return result, err
}
