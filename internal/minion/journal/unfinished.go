package journal

import (
	"errors"
	"time"

	"gosalt/internal/host"
)

// begun marks a change that a program makes in several steps, so that a kill can leave it looking done.
type begun struct {
	Since time.Time `json:"since"`
}

func (j *Journal) begun(thing host.Thing) document[begun] {
	return document[begun]{path: j.dir.Join("unfinished").Join(hashedKey(thing.Kind, thing.Name, thing.Place) + ".json")}
}

// Begin records that a thing is about to be made. The next command starts only once that is on the disk.
func (j *Journal) Begin(h host.Host, thing host.Thing) error {
	if !h.RunMode().IsReal() {
		return nil
	}
	if err := MakeDir(h, j.dir); err != nil {
		return err
	}
	return j.begun(thing).save(h, begun{Since: time.Now().UTC().Truncate(time.Second)})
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
