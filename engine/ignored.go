package engine

import (
	"context"
	"slices"
	"strings"

	"gosalt/engine/low"
	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/states"
)

// Ignored is an argument that its function does not take, and that no template of the state reads.
type Ignored struct {
	*diag.Error
}

// Ignored returns those of one state.
func (j *Job) Ignored(ctx context.Context, env *minion.Env, chunk *low.Chunk) []Ignored {
	t := j.task(chunk)
	var ignored []Ignored
	for _, unknown := range t.unknown {
		if !t.templateMayRead(ctx, env, unknown.Subject) {
			ignored = append(ignored, Ignored{Error: unknown})
		}
	}
	return ignored
}

// templateMayRead reports whether an argument is a variable of the state's template, as Salt allows.
func (t *task) templateMayRead(ctx context.Context, env *minion.Env, name string) bool {
	writer, ok := t.state.(states.Writer)
	if !ok {
		return false
	}
	own := &states.Env{Env: env.In(t.Env).In(t.Saltenv), Declaration: t.Declaration}
	return slices.ContainsFunc(writer.Writes(ctx, own), func(content states.Content) bool {
		return content.Templated && (content.Text == nil || content.Text() == nil || strings.Contains(content.Text().Text, name) || strings.Contains(content.Text().Text, "include"))
	})
}
