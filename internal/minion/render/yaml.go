package render

import (
	"context"
	"slices"
	"sync"

	"gosalt/internal/diag"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// keptResults is how many of an SLS's latest texts are kept with their data: enough for a few roles.
const keptResults = 8

// results are those of one template. Simulated nodes mostly render it to the same text, and share the parsing.
type results struct {
	mutex  sync.Mutex
	latest []parsedText
}

type parsedText struct {
	text *diag.Source
	data value.Value
}

func (r *Renderer) yaml(_ context.Context, job Job, text *diag.Source) (Product, error) {
	if job.Template.Path == "" || !isSimulated(job.Env) {
		return loadYAML(text)
	}
	stored, found := r.results.Load(job.Template.Source)
	if !found {
		stored, _ = r.results.LoadOrStore(job.Template.Source, &results{})
	}
	known := stored.(*results)
	if data := known.find(text); data != nil {
		return Product{Data: value.DeepCopy(data)}, nil
	}
	product, err := loadYAML(text)
	if err == nil {
		known.add(parsedText{text, value.DeepCopy(product.Data)})
	}
	return product, err
}

func (r *results) find(text *diag.Source) value.Value {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for i, known := range r.latest {
		if known.text.Text == text.Text && known.text.Name == text.Name && slices.Equal(known.text.Origins, text.Origins) {
			r.latest = append(slices.Delete(r.latest, i, i+1), known)
			return known.data
		}
	}
	return nil
}

func (r *results) add(parsed parsedText) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.latest) == keptResults {
		r.latest = slices.Delete(r.latest, 0, 1)
	}
	r.latest = append(r.latest, parsed)
}

func loadYAML(text *diag.Source) (Product, error) {
	data, err := pyyaml.Load(text, pyyaml.Salt)
	if err == nil && !value.Truth(data) {
		data = value.NewDict()
	}
	return Product{Data: data}, err
}
