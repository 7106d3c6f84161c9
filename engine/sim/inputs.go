package sim

import (
	"context"
	"strings"

	"gosalt/engine/low"
	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/cp"
	"gosalt/states"
)

// Inputs are the files of the roots that a state runs, unpacks or hands to a program, by their URL. Templates are rendered.
type Inputs map[string]host.Content

// collectInputs passes over the states that write their sources to the node, where Files has them.
func (r *Rendering) collectInputs(ctx context.Context) map[*low.Chunk]Inputs {
	all := map[*low.Chunk]Inputs{}
	for _, state := range r.States {
		if _, isWriter := r.Job.Decoded(state).State.(states.Writer); isWriter {
			continue
		}
		for _, argument := range state.Arguments.All() {
			for _, url := range urlsIn(argument) {
				if all[state] == nil {
					all[state] = Inputs{}
				}
				all[state][url] = r.input(ctx, state, url)
			}
		}
	}
	return all
}

// urlsIn takes a text or a list of them. A script's URL may be followed by its arguments.
func urlsIn(argument value.Value) (urls []string) {
	items := []value.Value{argument}
	if list, isList := argument.(*value.List); isList {
		items = list.Items
	}
	for _, item := range items {
		if text, _ := item.(value.Str); strings.HasPrefix(string(text), "salt://") {
			url, _, _ := strings.Cut(string(text), " ")
			urls = append(urls, url)
		}
	}
	return urls
}

// input is empty for a file that is missing, and the bare source for one that does not render. The state tells of either.
func (r *Rendering) input(ctx context.Context, state *low.Chunk, url string) host.Content {
	file, err := cp.Locate(r.StateEnv(r.Job.Decoded(state)).Env, url)
	if err != nil {
		return host.Bytes{}
	}
	var templating cp.Templating
	if err := args.Pick(&templating, state.Arguments); err != nil {
		return file.InRoots
	}
	content, err := templating.Render(ctx, file, nil)
	if err != nil {
		return file.InRoots
	}
	return content
}
