package file

import (
	"context"
	"fmt"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/states"
)

type Accumulated struct {
	Name     string        `salt:"name,required" doc:"The accumulator, which a template reads as accumulator[name]."`
	Filename file.Name     `salt:"filename,required" doc:"The file that it is for. That file's state must be named in require_in or watch_in."`
	Text     []value.Value `salt:"text,required" doc:"The text to add, or a list of texts."`
}

// feed joins an accumulator of a file to a state that it is meant for.
type feed struct {
	file            host.Path
	accumulator, id string
}

type feeds map[feed]bool

func (a Accumulated) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	path, err := a.Filename.On(env.View())
	if err != nil {
		return states.Plan{}, err
	}
	if !slices.ContainsFunc(env.Dependants(), func(state *states.Declaration) bool { return state.Module == "file" }) {
		return states.Plan{}, fmt.Errorf("orphaned accumulator %s in %s:%s; name its file's state in require_in", a.Name, env.SLS, env.ID)
	}
	known := minion.Remember[feeds](env.Env)
	if *known == nil {
		*known = feeds{}
	}
	for _, state := range env.Dependants() {
		(*known)[feed{path, a.Name, state.ID}] = true
	}
	accumulators := minion.Remember[Accumulators](env.Env).Of(path)
	texts, ok := accumulators.Field(a.Name).(*value.List)
	if !ok {
		texts = value.NewList()
		accumulators.With(a.Name, texts)
	}
	for _, text := range a.Text {
		if !value.Contains(texts.Items, text) {
			texts.Append(text)
		}
	}
	return states.Unchanged("Accumulator %s for file %s was charged by text", a.Name, a.Filename), nil
}

// accumulatedFor returns the texts that are meant for the state at hand or, if none are, all those of its file.
func accumulatedFor(env *states.Env, path host.Path) []string {
	known := *minion.Remember[feeds](env.Env)
	var own, all []string
	for name, texts := range minion.Remember[Accumulators](env.Env).Of(path).All() {
		items, _ := value.Items(texts) // Accumulated stores only lists
		all = append(all, value.Texts(items)...)
		if known[feed{path, value.Text(name), env.ID}] {
			own = append(own, value.Texts(items)...)
		}
	}
	if own == nil {
		return all
	}
	return own
}
