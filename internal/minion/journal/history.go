package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"gosalt/internal/host"
)

// The history keeps the latest runs, and the first states of each, with their texts cut short.
const (
	maxRuns        = 200
	maxRunStates   = 1000
	maxStateLength = 200
	maxRunEvents   = 100
	maxEventSize   = 16 << 10
)

// Entry is a run. The history has the states of those that changed something, failed or sent an event.
type Entry struct {
	// Command is Apply or a function. It and Stamp are empty in the entries of the first releases.
	Command string `json:"command,omitempty"`
	Stamp
	Start     time.Time `json:"start"`
	Seconds   float64   `json:"seconds"`
	Changed   int       `json:"changed"`
	Failed    int       `json:"failed"`
	Unchanged int       `json:"unchanged"`
	// Interrupted marks a run that a signal ended.
	Interrupted bool         `json:"interrupted,omitempty"`
	States      []EntryState `json:"states"`
	Events      []Event      `json:"events,omitempty"`
	// Error marks a run that failed, and not for a state.
	Error bool `json:"error,omitempty"`
	// Detailed marks a line of a log whose run is in the history.
	Detailed bool `json:"detailed,omitempty"`
}

// OK reports whether nothing failed.
func (e Entry) OK() bool { return e.Failed == 0 && !e.Error && !e.Interrupted }

// Event is what event.send was given, with the secrets masked.
type Event struct {
	Tag string `json:"tag"`
	// Data is left out if it is too large.
	Data json.RawMessage `json:"data,omitempty"`
}

// EntryState is a state that changed or failed. It holds no diff, output or message, since those may be secret.
type EntryState struct {
	ID       string `json:"id"`
	Function string `json:"function"`
	// Name is set where it is the name of a Thing.
	Name   string `json:"name,omitempty"`
	Source string `json:"source,omitempty"`
	Failed bool   `json:"failed,omitempty"`
}

func (j *Journal) historyFiles(view host.FileView) ([]host.Path, error) {
	dir := j.dir.Join("history")
	members, err := view.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the journal: %w", err)
	}
	var files []host.Path
	for _, member := range members {
		if strings.HasSuffix(member.Name, ".json") {
			files = append(files, dir.Join(member.Name))
		}
	}
	return files, nil
}

// AddEntry records a run with its states.
func (j *Journal) AddEntry(h host.Host, run Entry) error {
	files, err := j.historyFiles(h)
	for _, oldest := range files[:max(len(files)+1-maxRuns, 0)] {
		err = errors.Join(err, h.Remove(oldest))
	}
	if err != nil {
		return err
	}
	run.Start, run.States = run.Start.UTC(), slices.Clone(run.States[:min(len(run.States), maxRunStates)])
	for i, state := range run.States {
		run.States[i].ID = fmt.Sprintf("%.*s", maxStateLength, state.ID)
	}
	run.Events = slices.Clone(run.Events[:min(len(run.Events), maxRunEvents)])
	for i, event := range run.Events {
		if len(event.Data) > maxEventSize {
			run.Events[i].Data = nil
		}
	}
	name := run.Start.Format("20060102T150405.000000000") + ".json"
	return document[Entry]{path: j.dir.Join("history").Join(name)}.save(h, run)
}

// History returns the latest runs of AddEntry, at most limit, oldest first.
func (j *Journal) History(view host.FileView, limit int) ([]Entry, error) {
	files, err := j.historyFiles(view)
	runs := []Entry{}
	for _, file := range files[max(len(files)-limit, 0):] {
		run, loadErr := document[Entry]{path: file}.load(view)
		err = errors.Join(err, loadErr)
		if loadErr == nil {
			runs = append(runs, run)
		}
	}
	return runs, err
}
