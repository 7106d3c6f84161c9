package file

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"unicode/utf8"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/states"
)

// rendered returns what a template source gives. A binary one, such as an image in a tree of templates, stays as it is.
func (m *Managed) rendered(ctx context.Context, env *states.Env, place *placement) (host.Content, error) {
	source, err := place.source.Content(ctx)
	if err != nil {
		return nil, err
	}
	if place.isOwnSource(env.View(), source) {
		return nil, fmt.Errorf("%s: Source file cannot be the same as destination, since the result would overwrite "+
			"its own template; keep the template elsewhere", place.name)
	}
	content, err := m.Render(ctx, place.source, m.variables(env, place))
	if err != nil && isBinary(source) {
		return source, nil
	}
	return content, err
}

func (p *placement) isOwnSource(view host.View, source host.Content) bool {
	from := p.source.Local
	if p.source.InRoots != nil {
		from = host.Path(p.source.InRoots.FullPath())
	}
	if p.existing.Kind != host.File || p.source.Remote || p.existing.Size != source.Size() {
		return false
	}
	resolved, err := view.Resolve(from)
	if err != nil {
		return false
	}
	target, err := view.Resolve(p.path)
	if err != nil || resolved != target {
		return false
	}
	// The file roots may be another machine's.
	same, _ := file.Holds(view, p.path, source)
	return same
}

// isBinary is false for text in another encoding, which must not be installed with its tags still in it.
func isBinary(content host.Content) bool {
	reader, err := content.Open()
	if err != nil {
		return false
	}
	defer reader.Close()
	data, err := io.ReadAll(io.LimitReader(reader, diag.MaxSourceSize))
	if err != nil || content.Size() <= diag.MaxSourceSize && utf8.Valid(data) {
		return false
	}
	isText, _ := file.IsText(host.Bytes(data)) // reading memory cannot fail
	return !isText || bytes.IndexByte(data, 0) >= 0
}

// variables are what Salt tells a template about its state.
func (m *Managed) variables(env *states.Env, place *placement) *value.Dict {
	mode := value.Value(value.None)
	if m.Mode.Bits != nil {
		mode = value.Str(m.Mode.Bits.String())
	}
	variables := value.NewDict()
	// An argument that Salt does not know reaches the template as a variable, and formulas use that.
	for _, entry := range env.Arguments.Entries() {
		if name := value.Text(entry.Key); !declares(name) {
			variables.With(name, value.DeepCopy(entry.Value))
		}
	}
	variables.With("name", value.Str(place.name)).With("source", value.Str(place.source.URL)).
		With("user", textOrNone(m.User)).With("group", textOrNone(m.Group)).With("mode", mode).With("attrs", value.None)
	return withAccumulator(env, place.name, variables)
}

func declares(argument string) bool {
	for _, parameter := range args.Parameters((*Managed)(nil)) {
		if parameter.Names[0] == argument {
			return true
		}
	}
	return false
}

func withAccumulator(env *states.Env, name host.Path, variables *value.Dict) *value.Dict {
	if gathered := minion.Remember[Accumulators](env.Env).files[name]; gathered.Len() > 0 {
		variables.With("accumulator", value.DeepCopy(gathered))
	}
	return variables
}

func textOrNone(text string) value.Value {
	if text == "" {
		return value.None
	}
	return value.Str(text)
}
