package journal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"slices"
	"syscall"

	"gosalt/internal/host"
)

// runLog is a file with a line for each run. A file for each would cost a sync, which takes longer than
// a run that changes nothing.
type runLog string

// Commands have a log of their own, so that those of a monitor do not push out the last apply.
const (
	applyLog   runLog = "applies"
	commandLog runLog = "commands"
)

// maxLogSize is where a log gives way to a new one. The one before is kept.
const maxLogSize = 64 << 10

// The values of Command for gosalt's own commands.
const (
	Apply = "apply"
	Undo  = "undo"
	Prune = "prune"
)

// AppliesTree reports whether a command gives a node the states of the project.
func AppliesTree(command string) bool {
	return slices.Contains([]string{
		Apply, "state.apply", "state.highstate", "state.sls", "state.sls_id", "state.top",
	}, command)
}

func (j *Journal) logFiles(log runLog) (current, previous string) {
	name := string(j.dir.Join(string(log)))
	return name + ".jsonl", name + ".1.jsonl"
}

// Log notes a run of the machine that gosalt runs on. It needs no lock.
func (j *Journal) Log(machine host.Host, run Entry) error {
	log := commandLog
	if AppliesTree(run.Command) || run.Command == Undo && run.Changed > 0 {
		log = applyLog
	}
	run.Start = run.Start.UTC()
	run.States = []EntryState{}
	run.Events = nil
	line, err := json.Marshal(envelope[Entry]{Version: version, Data: run})
	if err != nil {
		return err
	}
	line = append(line, '\n')
	err = j.append(log, line, run.Changed > 0)
	if errors.Is(err, fs.ErrNotExist) {
		err = cmp.Or(MakeDir(machine, j.dir), j.append(log, line, run.Changed > 0))
	}
	if err != nil {
		return fmt.Errorf("cannot write the journal: %w", err)
	}
	return nil
}

func (j *Journal) append(log runLog, line []byte, durable bool) error {
	current, previous := j.logFiles(log)
	file, err := os.OpenFile(current, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write(line); err != nil {
		return err
	}
	if durable {
		if err := file.Sync(); err != nil {
			return err
		}
	}
	written, err := file.Stat()
	if err != nil || written.Size() < maxLogSize {
		return err
	}
	// Another run may have begun the new log already.
	if named, err := os.Lstat(current); err != nil || !os.SameFile(named, written) {
		return nil
	}
	return os.Rename(current, previous)
}

// logged yields the runs of a log, newest first. It passes over what a crash has cut short.
func (j *Journal) logged(view host.FileView, log runLog) iter.Seq2[Entry, error] {
	current, previous := j.logFiles(log)
	return func(yield func(Entry, error) bool) {
		for _, file := range []string{current, previous} {
			data, err := host.ReadFile(view, host.Path(file))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				yield(Entry{}, fmt.Errorf("cannot read the journal: %w", err))
				return
			}
			for {
				start := bytes.LastIndex(data, []byte(`{"version":`))
				if start < 0 {
					break
				}
				var line envelope[Entry]
				err := json.Unmarshal(data[start:], &line)
				if line.Version > version {
					yield(Entry{}, fmt.Errorf("the journal %s is from a newer gosalt; upgrade gosalt", file))
					return
				}
				if err == nil && !yield(line.Data, nil) {
					return
				}
				data = data[:start]
			}
		}
	}
}

// Runs returns the latest runs of any kind, at most limit, oldest first.
func (j *Journal) Runs(view host.FileView, limit int) ([]Entry, error) {
	runs, err := j.History(view, limit)
	for _, log := range []runLog{applyLog, commandLog} {
		for run, readErr := range j.logged(view, log) {
			if readErr != nil {
				err = errors.Join(err, readErr)
				break
			}
			if !run.Detailed {
				runs = append(runs, run)
			}
		}
	}
	slices.SortStableFunc(runs, func(a, b Entry) int { return a.Start.Compare(b.Start) })
	return runs[max(len(runs)-limit, 0):], err
}

// Standing is where the runs of the project's states have left a node.
type Standing struct {
	// Last is nil if there has been none.
	Last *Entry `json:",omitempty"`
	// Has is of the last that got as far as its states.
	Has Revision
}

// Standing falls back on the history, which is all that the first releases kept.
func (j *Journal) Standing(view host.FileView) (Standing, error) {
	var standing Standing
	for run, err := range j.logged(view, applyLog) {
		if err != nil {
			return Standing{}, err
		}
		standing.Last = cmp.Or(standing.Last, &run)
		if run.Changed+run.Failed+run.Unchanged > 0 && run.Command != Undo {
			standing.Has = run.Revision
			break
		}
	}
	if standing.Last != nil {
		return standing, nil
	}
	runs, err := j.History(view, maxRuns)
	for _, run := range slices.Backward(runs) {
		if run.Command == "" && len(run.States) > 0 {
			run.States = nil
			run.Events = nil
			return Standing{Last: &run}, nil
		}
	}
	if errors.Is(err, ErrDamaged) {
		return standing, nil
	}
	return standing, err
}

// Recall returns what a recent run has found out about a checkout with this fingerprint.
func (j *Journal) Recall(view host.FileView, fingerprint string) (Revision, bool) {
	for _, log := range []runLog{applyLog, commandLog} {
		for run := range j.logged(view, log) {
			if run.Fingerprint == fingerprint {
				return run.Revision, true
			}
			break
		}
	}
	return Revision{}, false
}
