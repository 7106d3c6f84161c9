package pybridge

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/args/catalog"
	"gosalt/internal/diag"
	"gosalt/internal/minion/render"
	"gosalt/internal/value"
)

// Stage is the renderer py.
func Stage(ctx context.Context, job render.Job, input render.Product) (render.Product, error) {
	if input.Text == nil {
		return render.Product{}, errors.New("the renderer 'py' needs text, but the one before it gives data")
	}
	library, variables := libraryOf(job.Env), job.Template.Variables.Copy()
	if job.Template.SLS != "" {
		variables.With("sls", value.Str(job.Template.SLS))
	}
	result, err := library.runner.Render(ctx, library.querying(job.Env), input.Text, variables)
	if text, ok := result.(value.Str); ok {
		// No line of the result stands in the file, so all point at its start.
		origins := slices.Repeat([]diag.Pos{input.Text.At(1)}, strings.Count(string(text), "\n")+1)
		return render.Product{Text: &diag.Source{Name: input.Text.Name, Text: string(text), Origins: origins}}, nil
	}
	return render.Product{Data: result}, err
}

// PyobjectsStage is the renderer pyobjects.
func PyobjectsStage(ctx context.Context, job render.Job, input render.Product) (render.Product, error) {
	if input.Text == nil {
		return render.Product{}, errors.New("the renderer 'pyobjects' needs text, but the one before it gives data")
	}
	library := libraryOf(job.Env)
	families := slices.Collect(maps.Keys(catalog.SaltStates()))
	for name := range library.states.names() {
		family, _, _ := strings.Cut(name, ".")
		families = append(families, family)
	}
	data, err := library.runner.Pyobjects(ctx, library.querying(job.Env), input.Text, job.Template.SLS, families)
	return render.Product{Data: data}, err
}
