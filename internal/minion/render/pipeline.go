// Package render runs the pipelines of renderers, such as #!jinja|yaml, that turn a file into data or text.
package render

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
)

// Stage is one renderer of a pipeline.
type Stage func(context.Context, Job, Product) (Product, error)

// Job is what a stage works for.
type Job struct {
	Env      *minion.Env
	Template minion.Template
	// Options is what follows the stage's name in the pipeline.
	Options string
}

// Product is what one stage hands to the next: text, or else data.
type Product struct {
	Text *diag.Source
	Data value.Value
}

// The zero Renderer has the stages jinja, pongo2, yaml and json.
// Nodes that share one parse each template once.
type Renderer struct {
	// Stages adds renderers by name, such as gpg or py. Set it before the first use.
	Stages map[string]Stage

	// parsed maps a templateKey to a function that returns the parsed template.
	parsed sync.Map
	// results maps a template's source to its *results.
	results sync.Map
}

var _ minion.Renderer = (*Renderer)(nil)

func (r *Renderer) Data(ctx context.Context, env *minion.Env, template minion.Template) (value.Value, error) {
	pipeline := cmp.Or(shebang(template.Source.Text), template.Pipeline, env.Config.Renderer)
	product, err := r.run(ctx, Job{Env: env, Template: template}, pipeline)
	if err != nil {
		return nil, err
	}
	if product.Text != nil {
		return value.Str(product.Text.Text), nil
	}
	return product.Data, nil
}

func (r *Renderer) Text(ctx context.Context, env *minion.Env, template minion.Template) (*diag.Source, error) {
	product, err := r.run(ctx, Job{Env: env, Template: template}, template.Pipeline)
	if err == nil && product.Text == nil {
		err = diag.Errorf(diag.Pos{Source: template.Source}, "'%s' gives data, so it cannot render the text of a file", template.Pipeline)
	}
	return product.Text, err
}

// shebang returns the pipeline that the first line names. A path there is for the shell.
func shebang(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	if pipeline, found := strings.CutPrefix(line, "#!"); found && !strings.HasPrefix(pipeline, "/") {
		return strings.TrimSpace(pipeline)
	}
	return ""
}

func (r *Renderer) run(ctx context.Context, job Job, pipeline string) (Product, error) {
	return minion.Nested(ctx, func(ctx context.Context) (Product, error) { return r.runStages(ctx, job, pipeline) })
}

func (r *Renderer) runStages(ctx context.Context, job Job, pipeline string) (Product, error) {
	source := job.Template.Source
	// Salt's old spelling names the format first.
	if format, engine, found := strings.Cut(pipeline, "_"); found && (format == "yaml" || format == "json") {
		pipeline = engine + "|" + format
	}
	product := Product{Text: source}
	for part := range strings.SplitSeq(pipeline, "|") {
		name, options, _ := strings.Cut(strings.TrimSpace(part), " ")
		stage := r.stage(name)
		if stage == nil {
			return Product{}, diag.At(source.At(1), unknownStage(name))
		}
		job.Options = strings.TrimSpace(options)
		var err error
		if product, err = stage(ctx, job, product); err != nil {
			return Product{}, diag.At(diag.Pos{Source: source}, err)
		}
	}
	return product, nil
}

func (r *Renderer) stage(name string) Stage {
	switch name {
	case "jinja":
		return onText(name, r.jinja)
	case "pongo2":
		return onText(name, stockPongo2)
	case "yaml":
		return onText(name, r.yaml)
	case "json":
		return onText(name, loadJSON)
	}
	return r.Stages[name]
}

func unknownStage(name string) error {
	switch name {
	case "aws_kms", "cheetah", "dson", "genshi", "gpg", "hjson", "json5", "mako", "msgpack", "nacl", "pass",
		"py", "pydsl", "pyobjects", "stateconf", "toml", "wempy", "yamlex":
		return fmt.Errorf("the renderer '%s' is not supported", name)
	}
	return diag.Errorf(diag.Pos{}, "there is no renderer named '%s'", name).
		Suggest(name, strings.FieldsSeq("jinja pongo2 yaml json"))
}

// onText makes a stage of one that reads text and has no options.
func onText(name string, run func(context.Context, Job, *diag.Source) (Product, error)) Stage {
	return func(ctx context.Context, job Job, input Product) (Product, error) {
		switch {
		case input.Text == nil:
			return Product{}, fmt.Errorf("the renderer '%s' needs text, but the one before it gives data", name)
		case job.Options != "" && !ineffective(name, job.Options):
			return Product{}, fmt.Errorf("the renderer '%s' has no option '%s'", name, job.Options)
		}
		return run(ctx, job, input.Text)
	}
}

// ineffective reports whether an option asks for what always holds: text as input, and keys in order.
func ineffective(name, options string) bool {
	return name == "jinja" && options == "-s" || name == "yaml" && options == "-o"
}

// isSimulated tells the nodes whose sources stay as they are, and which render them many times over.
func isSimulated(env *minion.Env) bool { return env.View() != nil && env.View().RunMode().IsOffline() }

func loadJSON(_ context.Context, _ Job, text *diag.Source) (Product, error) {
	if strings.HasPrefix(text.Text, "#!") {
		// The line stays, empty, so that the others keep their numbers.
		_, rest, _ := strings.Cut(text.Text, "\n")
		text = &diag.Source{Name: text.Name, Text: "\n" + rest, Origins: text.Origins}
	}
	if strings.TrimSpace(text.Text) == "" {
		return Product{Data: value.NewDict()}, nil
	}
	data, err := pyjson.Load(text)
	return Product{Data: data}, err
}
