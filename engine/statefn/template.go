package statefn

import (
	"context"
	"fmt"

	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/cp"
)

type templateFunction struct {
	File string `salt:"tem,required" doc:"An absolute path or a salt:// address."`
	stateFunction
}

func (f *templateFunction) run(ctx context.Context, n *call) (value.Value, error) {
	content, err := cp.Fetch(ctx, n.Env, f.File)
	if err != nil {
		return nil, err
	}
	reader, err := content.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	source, err := diag.ScanSource(reader, cp.Redact(f.File))
	if err != nil {
		return nil, err
	}
	return n.runTemplate(ctx, source)
}

type templateTextFunction struct {
	Text value.Value `salt:"tem,required" doc:"The template."`
	stateFunction
}

func (f *templateTextFunction) run(ctx context.Context, n *call) (value.Value, error) {
	text, isText := f.Text.(value.Str)
	if !isText {
		return n.runData(ctx, f.Text) // the command line has read it as YAML already
	}
	return n.runTemplate(ctx, &diag.Source{Name: "<template-str>", Text: string(text)})
}

func (n *call) runTemplate(ctx context.Context, source *diag.Source) (value.Value, error) {
	release, err := n.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	data, err := n.Env.Renderer.Data(ctx, n.Env, minion.Template{Source: source})
	if err != nil {
		return nil, err
	}
	declarations, _ := data.(*value.Dict)
	for _, key := range []string{"include", "exclude", "extends"} {
		if declarations.Field(key) != nil {
			//nolint:staticcheck // Salt's words
			return nil, fmt.Errorf("The '%s' declaration found on '%s' is invalid when rendering single templates", key, source.Name)
		}
	}
	return n.runData(ctx, data)
}
