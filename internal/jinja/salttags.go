package jinja

import (
	"strings"
	"sync/atomic"

	"gosalt/internal/diag"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
)

// loadData compiles {% load_yaml as NAME %} and its kin.
func (p *parser) loadData(opener tag) (statement, *body) {
	p.Expect("as")
	target, reader := p.Target(), newDataReader(opener)
	p.noteAssigned(!p.Guarded)
	content, _ := p.scoped(place{inCapture: true}, opener, "endload")
	return func(f *frame) error {
		text, err := f.capture(f.scope.Child(), content.run)
		if err != nil {
			return err
		}
		data, err := reader.read(f.env, text)
		if err != nil {
			f.calls = append(f.calls, call{"loaded", opener.pos})
			return err
		}
		return target(f.scope, data)
	}, content
}

// importData compiles {% import_yaml FILE as NAME %} and its kin. The file is a template too.
func (p *parser) importData(opener tag) statement {
	from, variable := p.importAs(opener)
	reader := newDataReader(opener)
	return func(f *frame) error {
		imported, err := f.importModule(from)
		if err != nil {
			return err
		}
		data, err := reader.read(f.env, imported.Output)
		if err != nil {
			f.calls = append(f.calls, call{"imported", opener.pos})
			return err
		}
		f.scope.Set(variable, data)
		return nil
	}
}

// profile only runs its content, in the scope around it. Salt also logs how long that took.
func (p *parser) profile(opener tag) (statement, *body) {
	p.Expect("as")
	p.Expression()
	content, _ := p.body(opener, "endprofile")
	return content.run, content
}

// dataReader parses the text of one tag. It remembers its latest result, because a map.jinja loads
// the same defaults for each file and node that imports it.
type dataReader struct {
	format string
	latest atomic.Pointer[parsedData]
}

type parsedData struct {
	name, text string
	data       value.Value
}

func newDataReader(opener tag) *dataReader {
	_, format, _ := strings.Cut(opener.name, "_")
	return &dataReader{format: format}
}

func (r *dataReader) read(env Env, source *diag.Source) (data value.Value, err error) {
	if latest := r.latest.Load(); latest != nil && latest.name == source.Name && latest.text == source.Text {
		return value.DeepCopy(latest.data), nil
	}
	switch r.format {
	case "yaml":
		data, err = env.LoadYAML(source)
	case "json":
		data, err = pyjson.Load(source)
	default:
		return value.Str(source.Text), nil
	}
	if err != nil {
		return nil, err
	}
	r.latest.Store(&parsedData{source.Name, source.Text, data})
	return value.DeepCopy(data), nil
}
