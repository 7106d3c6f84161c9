package undo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"

	"gosalt/internal/host"
)

// Recorder writes the log of one run. It never fails a change: without room, the run only cannot be taken back.
// In a preview it writes nothing, and only tells what would be too large. A nil Recorder records nothing.
type Recorder struct {
	store   Store
	machine host.Host
	options Options

	mutex sync.Mutex
	run   *run
	log   *os.File
	name  string
	// room is what is left for contents. fault is why the log was given up.
	room  int64
	fault error
	// unsynced is set while a line may not be on the disk, and fresh while the log's name may not.
	unsynced, fresh bool
	// effects counts the programs so far, which may have changed any file.
	effects int
	// lookedAt is that count when Written took the marks that Seal needs too.
	lookedAt int
	risky    bool
	// parts are those named so far of each whole.
	parts map[host.Path][]host.Path
}

// Options are those of a Recorder.
type Options struct {
	// Cache is a folder whose files are not worth keeping.
	Cache host.Path
	// Mask returns text without its secrets.
	Mask func(string) string
	// OnRisk, if set, is called before the first change that could lock an operator out.
	OnRisk func()
}

// Record starts a run on machine. It makes no log until something changes. End it with Seal.
func (s Store) Record(machine host.Host, options Options) *Recorder {
	return &Recorder{store: s, machine: machine, options: options, run: newRun(), room: maxRun, parts: map[host.Path][]host.Path{}}
}

func (r *Recorder) isReal() bool { return r.machine.RunMode().IsReal() }

// write appends a line about a state, and then content, which may be nil. The caller holds the mutex.
func (r *Recorder) write(state State, next line, content host.Content) {
	var lines []line
	if _, known := r.run.states[state.Index]; !known {
		state.ID = r.options.Mask(state.ID)
		lines = append(lines, line{Begin: &state})
	}
	next.State = state.Index
	lines = append(lines, next)
	if r.isReal() && r.fault == nil {
		r.giveUpIf(r.append(lines, content))
	}
	for _, added := range lines {
		r.run.add(added)
	}
}

func (r *Recorder) append(lines []line, content host.Content) error {
	if r.log == nil {
		if err := r.open(); err != nil {
			return err
		}
		lines[0].Version = version
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	for _, next := range lines {
		if err := encoder.Encode(next); err != nil {
			return err
		}
	}
	r.unsynced = true
	small, isSmall := content.(host.Bytes)
	text.Write(small)
	if _, err := text.WriteTo(r.log); err != nil || content == nil || isSmall {
		return err
	}
	reader, err := content.Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	_, err = io.CopyN(r.log, reader, content.Size())
	return err
}

func (r *Recorder) open() (err error) {
	dir := string(r.store.dir())
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	r.store.trim() // a killed run has not
	r.name = r.store.nextName()
	r.log, err = os.OpenFile(dir+"/"+r.name, os.O_RDWR|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o600)
	r.fresh = true
	return err
}

// fits takes room for a content. It leaves most of a disk's free space to the run itself.
func (r *Recorder) fits(size int64) bool {
	const worthAsking = 1 << 20
	if size > maxFile || size > r.room {
		return false
	}
	var disk syscall.Statfs_t
	isDue := size > worthAsking || r.room/worthAsking != (r.room-size)/worthAsking
	if isDue && syscall.Statfs(string(r.store.journal), &disk) == nil && uint64(size) > disk.Bavail*uint64(disk.Bsize)/4 {
		return false
	}
	r.room -= size
	return true
}

// giveUpIf empties the log, which frees its space and tells undo that this run was not kept.
func (r *Recorder) giveUpIf(err error) {
	if err == nil {
		return
	}
	r.fault = err
	if r.log != nil {
		_ = r.log.Truncate(0)
	}
}

// sync returns once all lines so far are on the disk.
func (r *Recorder) sync() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !r.unsynced || r.fault != nil {
		return
	}
	r.unsynced = false
	r.giveUpIf(r.log.Sync())
	if r.fresh {
		r.fresh = false
		r.giveUpIf(errors.Join(syncDir(r.store.dir()), syncDir(r.store.journal)))
	}
}

// syncAside starts a sync, and returns what waits for it.
func (r *Recorder) syncAside() *sync.WaitGroup {
	var done sync.WaitGroup
	done.Go(r.sync)
	return &done
}

func syncDir(path host.Path) error {
	dir, err := os.Open(string(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

// Sealed is what a run has kept.
type Sealed struct {
	// Name is that of its log, or "" if it has nothing to take back.
	Name string
	// Risky says that it has changed the firewall, the network, sshd, sudo or an account.
	Risky bool
	// Fault is why the run cannot be taken back.
	Fault error
}

// Written is a path that a state has changed, with the marks of its content. That of nothing is Absent.
type Written struct {
	Path          host.Path
	State         int
	Before, After string
}

// Written returns the paths whose content the run has changed so far.
func (r *Recorder) Written(ctx context.Context) (written []Written) {
	if r.IsEmpty() {
		return nil
	}
	r.lookedAt = r.effects
	looker := &looker{View: r.machine, effects: r.effects}
	for _, touched := range r.run.entries {
		if path, isFile := touched.subject.(*file); isFile && path.Touched {
			touched.after, _ = path.look(ctx, looker) // what cannot be read has a mark that nothing matches
			written = append(written, Written{path.path(), touched.state, contentOf(path.was()), contentOf(touched.after)})
		}
	}
	return written
}

// IsEmpty reports whether the run has changed nothing so far.
func (r *Recorder) IsEmpty() bool { return r == nil || !r.isReal() || len(r.run.states) == 0 }

// Seal notes how the run has left all that it touched, and ends the log.
func (r *Recorder) Seal(ctx context.Context) Sealed {
	if r.IsEmpty() {
		return Sealed{}
	}
	sealed := Sealed{Risky: r.risky}
	looker := &looker{View: r.machine, effects: r.effects}
	marks := make([]string, len(r.run.entries))
	restorable := false
	for i, touched := range r.run.entries {
		marks[i] = touched.after
		if marks[i] == "" || r.lookedAt != r.effects {
			marks[i], _ = touched.look(ctx, looker) // what cannot be read has a mark that nothing matches
		}
		isOwn := r.store.journal.Holds(host.Path(touched.thing().Name))
		restorable = restorable || marks[i] != touched.was() && !isOwn
	}
	if r.fault == nil {
		r.giveUpIf(r.append([]line{{Seal: &marks}}, nil))
	}
	if restorable {
		r.sync()
	}
	sealed.Name = r.close(restorable)
	if r.fault != nil && (restorable || len(r.run.lost) > 0) {
		sealed.Fault = fmt.Errorf("this run cannot be taken back: %w", r.fault)
	}
	return sealed
}

func (r *Recorder) close(restorable bool) (name string) {
	if r.log == nil {
		return ""
	}
	r.log.Close()
	defer r.store.trim()
	switch {
	case restorable && r.fault == nil:
		return r.name
	case restorable || r.run.hasCommands():
		_ = os.Rename(r.log.Name(), strings.TrimSuffix(r.log.Name(), logSuffix)+bareSuffix) // either name serves
	default:
		_ = r.store.remove(r.name) // undo passes over a log without changes
	}
	return ""
}
