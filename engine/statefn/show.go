package statefn

import (
	"context"
	"slices"

	"gosalt/engine/low"
	"gosalt/internal/value"
)

// showing is what the state.show_* functions take.
type showing struct {
	selection
	stateFunction
}

type showSLS struct{ showing }

func (f *showSLS) run(ctx context.Context, n *call) (value.Value, error) {
	source, err := f.load(ctx, n)
	if err != nil {
		return nil, err
	}
	return source.Data(), nil
}

type showLowSLS struct{ showing }

func (f *showLowSLS) run(ctx context.Context, n *call) (value.Value, error) {
	source, err := f.load(ctx, n)
	if err != nil {
		return nil, err
	}
	return chunkData(low.Expand(source)), nil
}

type showLowstate struct{ showing }

func (f *showLowstate) run(ctx context.Context, n *call) (value.Value, error) {
	source, err := f.load(ctx, n)
	if err != nil {
		return nil, err
	}
	source.RepeatReversed = true
	program, err := low.Compile(source)
	if err != nil {
		return nil, err
	}
	return chunkData(program.Chunks), nil
}

func chunkData(chunks []*low.Chunk) *value.List {
	data := value.NewList()
	for _, chunk := range chunks {
		fields := value.DeepCopy(chunk.Data())
		value.MarkOrdered(fields)
		fields.Ordered = false // Salt keeps the order only within an argument.
		data.Append(fields)
	}
	return data
}

type showStates struct{ showing }

func (f *showStates) run(ctx context.Context, n *call) (value.Value, error) {
	program, err := f.compile(ctx, n)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, chunk := range program.Chunks {
		if !slices.Contains(names, chunk.SLS) {
			names = append(names, chunk.SLS)
		}
	}
	return value.Strings(names), nil
}

type showTop struct{ stateFunction }

func (*showTop) run(ctx context.Context, n *call) (value.Value, error) {
	names, err := selection{}.names(ctx, n)
	top := value.NewDict()
	for _, name := range names {
		if top.Field(name.Env) == nil {
			top.With(name.Env, value.NewList())
		}
		top.Field(name.Env).(*value.List).Append(value.Str(name.SLS))
	}
	return top, err
}

type slsExists struct{ showing }

func (f *slsExists) run(ctx context.Context, n *call) (value.Value, error) {
	_, err := f.load(ctx, n)
	return value.Bool(err == nil), nil
}
