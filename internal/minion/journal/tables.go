package journal

import (
	"encoding/json"
	"fmt"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
)

// Table is a file of named calls that wait for their time. Their arguments are kept as given.
type Table struct {
	file document[json.RawMessage]
}

// Schedule holds the scheduled jobs.
func (j *Journal) Schedule() Table { return j.table("schedule.json") }

// Requests holds what state.request has previewed.
func (j *Journal) Requests() Table { return j.table("requests.json") }

func (j *Journal) table(name string) Table {
	return Table{document[json.RawMessage]{path: j.dir.Join(name)}}
}

// Load returns the entries by name.
func (t Table) Load(view host.FileView) (*value.Dict, error) {
	text, err := t.file.load(view)
	if err != nil {
		return nil, err
	}
	if text == nil {
		return value.NewDict(), nil
	}
	data, _ := pyjson.Load(&diag.Source{Text: string(text)})
	entries, ok := data.(*value.Dict)
	if !ok {
		return nil, fmt.Errorf("the journal %s %w (it holds no mapping)", t.file.path, ErrDamaged)
	}
	return entries, nil
}

// Set replaces an entry, or with nil removes it.
func (t Table) Set(h host.Host, name string, entry *value.Dict) error {
	entries, err := t.Load(h)
	if err != nil {
		return err
	}
	if entry == nil {
		entries.Delete(value.Str(name))
	} else {
		entries.With(name, entry)
	}
	text, err := pyjson.Append(nil, entries, pyjson.Options{})
	if err != nil {
		return err
	}
	return t.file.save(h, text)
}
