package cp

import (
	"context"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Templating holds the arguments that make a source a template. Embed it in a state's struct.
type Templating struct {
	Engine   Engine      `salt:"template" doc:"The engine that renders the source, such as jinja."`
	Context  *value.Dict `salt:"context" doc:"Variables for the template, which replace those of defaults key by key."`
	Defaults *value.Dict `salt:"defaults" doc:"Variables for the template."`
}

// Engine names a template engine. It is empty for none, which formulas also write as false.
type Engine string

func (e *Engine) DecodeArg(given value.Value) error {
	if value.Truth(given) {
		*e = Engine(value.Text(given))
	}
	return nil
}

// Render returns a source's content, rendered if there is an engine. The variables, which may be nil,
// are the state's own, such as name; Render adds defaults and context to them.
func (t Templating) Render(ctx context.Context, file *File, variables *value.Dict) (host.Content, error) {
	if t.Engine == "" {
		return file.Content(ctx)
	}
	source, err := file.text(ctx)
	if err != nil {
		return nil, err
	}
	template := minion.Template{Source: source, FullPath: string(file.Local)}
	if file.InRoots != nil {
		template.Path, template.FullPath = file.InRoots.Path, file.InRoots.FullPath()
	}
	text, err := t.render(ctx, file.env, template, variables)
	return host.Bytes(text), err
}

// RenderText is Render for text that no file holds, which messages call name.
func (t Templating) RenderText(ctx context.Context, env *minion.Env, name, text string, variables *value.Dict) (string, error) {
	if t.Engine == "" {
		return text, nil
	}
	return t.render(ctx, env, minion.Template{Source: &diag.Source{Name: name, Text: text}}, variables)
}

func (t Templating) render(ctx context.Context, env *minion.Env, template minion.Template, variables *value.Dict) (string, error) {
	if variables == nil {
		variables = value.NewDict()
	}
	for _, layer := range []*value.Dict{t.Defaults, t.Context} {
		for _, entry := range layer.Entries() {
			// A template may change its variables, and a preview renders it again.
			entry.Value = value.DeepCopy(entry.Value)
			value.MarkOrdered(entry.Value)
			variables.Put(entry)
		}
	}
	template.Pipeline, template.Variables = string(t.Engine), variables
	rendered, err := env.Renderer.Text(ctx, env, template)
	if err != nil {
		return "", err
	}
	return rendered.Text, nil
}

// text reads the file as UTF-8. A file of the roots gives the same pointer each time, so it is parsed once.
func (f *File) text(ctx context.Context) (*diag.Source, error) {
	content, err := f.Content(ctx)
	if err != nil {
		return nil, err
	}
	if f.InRoots != nil {
		return f.InRoots.Source()
	}
	reader, err := content.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return diag.ScanSource(reader, f.String())
}
