package slsutil

import (
	"context"
	"errors"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
	"gosalt/modules/cp"
	"gosalt/modules/kit/serializer"
)

type Serialize struct {
	Format  string      `salt:"serializer,required" doc:"The format: yaml, json, toml, configparser or keyvalue."`
	Data    value.Value `salt:"obj,required" doc:"The data."`
	Options *value.Dict `salt:"options,extra" doc:"Options of the format, such as indent or sort_keys."`
}

func (s *Serialize) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	// Python's own defaults hold here, in place of those of file.serialize.
	defaults := value.NewDict()
	switch s.Format {
	case "yaml":
		defaults.With("default_flow_style", value.None)
	case "json":
		defaults.With("indent", value.None).With("sort_keys", value.Bool(false)).With("ensure_ascii", value.Bool(false))
		if value.IsNone(s.Options.Field("indent")) {
			defaults.With("separators", value.Strings([]string{", ", ": "}))
		}
	}
	format, err := serializer.New(s.Format, false, []*value.Dict{defaults, s.Options})
	if err != nil {
		return nil, err
	}
	text, err := format.Write(s.Data)
	return value.Str(text), err
}

type Deserialize struct {
	Format  string      `salt:"serializer,required" doc:"The format: yaml, json, toml, configparser or keyvalue."`
	Text    string      `salt:"stream_or_string,required" doc:"The text."`
	Options *value.Dict `salt:"options,extra" doc:"Options of the format."`
}

func (d *Deserialize) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	format, err := serializer.New(d.Format, false, []*value.Dict{d.Options})
	if err != nil {
		return nil, err
	}
	return format.Read(&diag.Source{Name: "the text for slsutil.deserialize", Text: d.Text})
}

type Render struct {
	Path      string      `salt:"path" doc:"A salt:// address, a URL or an absolute path."`
	Text      string      `salt:"string" doc:"The template itself, in place of a path."`
	Pipeline  string      `salt:"default_renderer" default:"jinja|yaml" doc:"The pipeline, unless the template has a #! line."`
	Saltenv   string      `salt:"saltenv" doc:"The environment of the path; by default the current one."`
	Variables *value.Dict `salt:"kwargs,extra" doc:"Variables for the template."`
}

func (r *Render) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	env = env.In(r.Saltenv)
	source, err := r.source(ctx, env)
	if err != nil {
		return nil, err
	}
	template := minion.Template{Source: source, Pipeline: r.Pipeline, Variables: r.Variables}
	_, template.Path, _ = fileroots.ParseURL(r.Path, env.Saltenv)
	return env.Renderer.Data(ctx, env, template)
}

func (r *Render) source(ctx context.Context, env *minion.Env) (*diag.Source, error) {
	if r.Path == "" && r.Text == "" {
		return nil, errors.New("it needs a path or a string")
	}
	if r.Path != "" && r.Text != "" {
		return nil, errors.New("it takes a path or a string, but not both")
	}
	if r.Path == "" {
		return &diag.Source{Name: "the string for slsutil.renderer", Text: r.Text}, nil
	}
	content, err := cp.Fetch(ctx, env, r.Path)
	if err != nil {
		return nil, err
	}
	reader, err := content.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return diag.ScanSource(reader, cp.Redact(r.Path))
}
