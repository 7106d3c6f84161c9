package journal

import (
	"encoding/json"
	"errors"
	"time"

	"gosalt/internal/host"
)

// begun marks a change that a program makes in several steps, so that a kill can leave it looking done.
type begun struct {
	Since time.Time       `json:"since"`
	Note  json.RawMessage `json:"note,omitempty"`
}

func (j *Journal) begun(thing host.Thing) document[begun] {
	return document[begun]{path: j.dir.Join("unfinished").Join(hashedKey(thing.Kind, thing.Name, thing.Place) + ".json")}
}

// Begin records that a thing is about to be made. The next command starts only once that is on the disk.
func (j *Journal) Begin(h host.Host, thing host.Thing) error { return j.BeginWith(h, thing, nil) }

// BeginWith also keeps a note of what the next run would need in order to finish.
func (j *Journal) BeginWith(h host.Host, thing host.Thing, note json.RawMessage) error {
	if !h.RunMode().IsReal() {
		return nil
	}
	if err := MakeDir(h, j.dir); err != nil {
		return err
	}
	return unlessFull(j.begun(thing).save(h, begun{Since: time.Now().UTC().Truncate(time.Second), Note: note}))
}

// Note returns what BeginWith kept. A damaged one is nil, as it must not block the work for good.
func (j *Journal) Note(view host.FileView, thing host.Thing) json.RawMessage {
	stored, _ := j.begun(thing).load(view)
	return stored.Note
}

// Finish ends what Begin recorded, once the work is on the disk.
func (j *Journal) Finish(h host.Host, thing host.Thing) error {
	if !j.Unfinished(h, thing) {
		return nil
	}
	return errors.Join(h.Flush(), h.Remove(j.begun(thing).path))
}

// Unfinished reports whether a run began to make a thing, and did not finish.
func (j *Journal) Unfinished(view host.FileView, thing host.Thing) bool {
	_, err := view.Lstat(j.begun(thing).path)
	return err == nil
}
