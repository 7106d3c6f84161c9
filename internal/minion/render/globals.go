package render

import (
	"context"

	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Functions returns the variable salt of a template, for one that knows it by another name.
func Functions(ctx context.Context, env *minion.Env, source *diag.Source) value.Value {
	return functions{newLibrary(ctx, Job{Env: env, Template: minion.Template{Source: source}})}
}
