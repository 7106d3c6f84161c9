// Package undo keeps what a run changes, and takes it back.
//
// A Recorder wraps the host of each state. Before the first change of a file, unit, account, package or record it
// appends how that was to the run's log, and Seal adds how the run has left them all. Restore compares both with
// the machine, and restores in reverse order what nobody has changed since. docs/journal.md describes the format.
package undo

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"gosalt/internal/host"
)

// The bounds of what is kept.
const (
	MaxRuns    = 20
	maxFile    = 64 << 20
	maxRun     = 256 << 20
	maxAll     = 1 << 30
	maxMembers = 100_000
)

const (
	version    = 1
	logSuffix  = ".log"
	nameLayout = "20060102T150405.000000000Z"
)

// line is one of a log. Besides State, one field is set. The content of a file follows its line.
type line struct {
	Version int `json:"version,omitempty"`
	// State is the Index of the state that the line is about.
	State int    `json:"state,omitempty"`
	Begin *State `json:"begin,omitempty"`

	File    *file     `json:"file,omitempty"`
	Unit    *unit     `json:"unit,omitempty"`
	User    *user     `json:"user,omitempty"`
	Group   *group    `json:"group,omitempty"`
	Package *pkg      `json:"package,omitempty"`
	Record  *record   `json:"record,omitempty"`
	React   *reaction `json:"react,omitempty"`
	// Whole is a folder in which the state's files are restored all together or not at all.
	Whole rawText `json:"whole,omitempty"`
	// Installed has the version of each package before the first transaction, for a run that is killed during one.
	Installed map[string]string `json:"installed,omitempty"`
	// Lost is something that cannot be taken back. Quiet withdraws those of a state that has changed nothing.
	Lost  string `json:"lost,omitempty"`
	Quiet bool   `json:"quiet,omitempty"`
	// Gone is a folder that was moved or removed, and too large to keep.
	Gone rawText `json:"gone,omitempty"`
	// End follows a state whose work the earlier lines do not spell out.
	End *ending `json:"end,omitempty"`
	// Seal ends the log with the mark of each subject, in their order.
	Seal *[]string `json:"seal,omitempty"`
}

func (l line) subject() subject {
	switch {
	case l.File != nil:
		return l.File
	case l.Unit != nil:
		return l.Unit
	case l.User != nil:
		return l.User
	case l.Group != nil:
		return l.Group
	case l.Package != nil:
		return l.Package
	case l.Record != nil:
		return l.Record
	}
	return nil
}

// subject is a thing as it was before the run. A mark is a text that differs whenever the thing does.
type subject interface {
	thing() host.Thing
	// key tells apart the subjects of one thing.
	key() string
	was() string
	look(context.Context, *looker) (mark string, err error)
	restore(context.Context, *restorer) error
	// action says in a word or two what restore does.
	action() string
}

// State is a state of a run.
type State struct {
	// Index counts from 1.
	Index    int    `json:"index"`
	ID       string `json:"id"`
	Function string `json:"function"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
}

// entry is a subject in its run.
type entry struct {
	subject
	state int
	// after is its mark at the end of the run, if that has one.
	after string
}

// run is a log in memory.
type run struct {
	states    map[int]State
	entries   []*entry
	byKey     map[string]*entry
	reactions []line
	lost      []line
	// gone are the paths that do not get their content back.
	gone map[host.Path]bool
	// wholes holds the states of each.
	wholes map[host.Path][]int
	// installed is the line with Installed.
	installed *line
	hasUser   bool
	sealed    bool
	timeline
}

func newRun() *run {
	return &run{
		states: map[int]State{}, byKey: map[string]*entry{}, gone: map[host.Path]bool{}, wholes: map[host.Path][]int{}, timeline: newTimeline(),
	}
}

// add takes a line that has been written or read.
func (r *run) add(added line) {
	r.follow(added)
	switch one := added.subject(); {
	case one != nil && r.byKey[one.key()] != nil:
		if known, isFile := r.byKey[one.key()].subject.(*file); isFile {
			known.merge(added.File)
			r.byKey[one.key()].after = ""
		}
	case one != nil:
		r.hasUser = r.hasUser || added.User != nil
		r.byKey[one.key()] = &entry{subject: one, state: added.State}
		r.entries = append(r.entries, r.byKey[one.key()])
	case added.Begin != nil:
		r.states[added.Begin.Index] = *added.Begin
	case added.React != nil:
		r.reactions = append(r.reactions, added)
	case added.Whole != "":
		r.wholes[host.Path(added.Whole)] = append(r.wholes[host.Path(added.Whole)], added.State)
	case added.Installed != nil:
		r.installed = &added
	case added.Lost != "":
		r.lost = append(r.lost, added)
	case added.Gone != "":
		r.gone[host.Path(added.Gone)] = true
	case added.Quiet:
		r.lost = slices.DeleteFunc(r.lost, func(lost line) bool { return lost.State == added.State })
	case added.Seal != nil && len(*added.Seal) == len(r.entries):
		r.sealed = true
		for i, mark := range *added.Seal {
			r.entries[i].after = mark
		}
	}
}

func (r *run) hasCommands() bool {
	return len(r.lost) > 0 || slices.ContainsFunc(r.reactions, func(due line) bool { return due.React.Command != nil })
}

// readRun passes over an end that a crash has cut short. The contents stay in the file.
func readRun(log *os.File) (*run, error) {
	read := newRun()
	reader := bufio.NewReader(log)
	for offset := int64(0); ; {
		text, err := reader.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		var next line
		if err != nil || json.Unmarshal(text, &next) != nil {
			return read, nil //nolint:nilerr // what was not written whole was not acted on
		}
		if next.Version > version {
			return nil, fmt.Errorf("%s is from a newer gosalt; upgrade gosalt", log.Name())
		}
		offset += int64(len(text))
		if next.File != nil && next.File.Kept {
			size := next.File.Size
			if _, err := reader.Discard(int(size)); err != nil {
				return read, nil //nolint:nilerr // as above
			}
			next.File.content = section{log, offset, size}
			offset += size
		}
		read.add(next)
	}
}

// section is content within a log.
type section struct {
	log          *os.File
	offset, size int64
}

func (s section) Size() int64 { return s.size }

func (s section) Open() (io.ReadCloser, error) {
	return io.NopCloser(io.NewSectionReader(s.log, s.offset, s.size)), nil
}

// Store is the folder of a node's logs. It is on this machine, also for a preview.
type Store struct {
	journal host.Path
}

// In returns the store within a journal.
func In(journal host.Path) Store { return Store{journal} }

func (s Store) dir() host.Path { return s.journal.Join("undo") }

// logs returns the runs, oldest first.
func (s Store) logs() ([]fs.FileInfo, error) { return s.list(logSuffix) }

func (s Store) list(suffixes ...string) ([]fs.FileInfo, error) {
	members, err := os.ReadDir(string(s.dir()))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var logs []fs.FileInfo
	for _, member := range members {
		if info, err := member.Info(); err == nil && slices.Contains(suffixes, path.Ext(member.Name())) {
			logs = append(logs, info)
		}
	}
	return logs, err
}

// nextName sorts after all others, even if the clock has been set back.
func (s Store) nextName() string {
	start := time.Now().UTC()
	if logs, _ := s.logs(); len(logs) > 0 {
		if last := startOf(logs[len(logs)-1].Name()); !start.After(last) {
			start = last.Add(1)
		}
	}
	return start.Format(nameLayout) + logSuffix
}

func startOf(name string) time.Time {
	start, _ := time.Parse(nameLayout, name[:min(len(name), len(nameLayout))])
	return start
}

func (s Store) remove(name string) error {
	err := os.Remove(string(s.dir().Join(name)))
	_ = os.Remove(string(s.dir().Join(name + progressSuffix))) // most have none
	return err
}

// trim drops the oldest runs past the bounds. Those that kept nothing go first: a command on a timer must
// not push out the last real change.
func (s Store) trim() {
	logs, _ := s.list(logSuffix, salvageSuffix) // the next run tries again
	var size int64
	for _, log := range logs {
		size += log.Size()
	}
	for len(logs) > MaxRuns || size > maxAll {
		oldest := slices.IndexFunc(logs[:len(logs)-1], func(log fs.FileInfo) bool {
			return size <= maxAll && strings.HasSuffix(log.Name(), bareSuffix)
		})
		oldest = max(oldest, 0)
		size -= logs[oldest].Size()
		_ = s.remove(logs[oldest].Name())
		logs = slices.Delete(logs, oldest, oldest+1)
	}
}

// bareSuffix ends the name of a run that has nothing to restore.
const bareSuffix = ".bare" + logSuffix
