package journal

import (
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
)

// Run is a run that changed something or failed.
type Run struct {
	Start     time.Time `json:"start"`
	Seconds   float64   `json:"seconds"`
	Changed   int       `json:"changed"`
	Failed    int       `json:"failed"`
	Unchanged int       `json:"unchanged"`
	// Interrupted marks a run that a signal ended.
	Interrupted bool       `json:"interrupted,omitempty"`
	States      []RunState `json:"states"`
}

// RunState is a state that changed or failed. It holds no diff, output or message, since those may be secret.
type RunState struct {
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

// AddRun records a run.
func (j *Journal) AddRun(h host.Host, run Run) error {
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
	name := run.Start.Format("20060102T150405.000000000") + ".json"
	return document[Run]{path: j.dir.Join("history").Join(name)}.save(h, run)
}

// Runs returns the latest runs, at most limit, oldest first.
func (j *Journal) Runs(view host.FileView, limit int) ([]Run, error) {
	files, err := j.historyFiles(view)
	runs := []Run{}
	for _, file := range files[max(len(files)-limit, 0):] {
		run, loadErr := document[Run]{path: file}.load(view)
		if err = errors.Join(err, loadErr); loadErr == nil {
			runs = append(runs, run)
		}
	}
	return runs, err
}
