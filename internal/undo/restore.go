package undo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"gosalt/internal/host"
)

// ErrNothing means that no run is left to take back.
var ErrNothing = errors.New("there is no run to take back")

// ErrLeftAlone marks something that was changed since its run.
var ErrLeftAlone = errors.New("left alone")

func leftAlone(why string) error { return fmt.Errorf("%w: %s", ErrLeftAlone, why) }

// Report is what has become of a run.
type Report struct {
	Start time.Time
	// Lost cannot be taken back. Done is in the order of undoing, with the reactions last.
	Lost, Done []Item
	// Stays says that something failed, so that the next undo tries this run once more.
	Stays bool

	ended bool
}

// Item is one thing of a state.
type Item struct {
	State        State
	What, Action string
	Err          error
}

// step is an entry that differs from how it was.
type step struct {
	*entry
	// done is set for what an undo that was cut short has restored.
	done bool
	err  error
	// waits is set if it was tried and has failed.
	waits bool
}

func (s *step) end(err error) {
	if errors.Is(err, host.ErrDeferred) {
		err = nil
	}
	s.err = err
	s.waits = err != nil && !errors.Is(err, errIdle)
}

func (s *step) isRestored() bool { return s.err == nil }

// progress is kept beside a log while it is being taken back.
type progress struct {
	// Due are the entries, by their key, that were found as the run had left them.
	Due map[string]bool `json:"due"`
	// Bystanders are those of the restorer.
	Bystanders []string `json:"bystanders,omitempty"`
	// Failed says that one attempt has ended with a failure.
	Failed bool `json:"failed,omitempty"`
}

const progressSuffix = ".undoing"

type restorer struct {
	host.Host
	*run
	journal host.Path
	// earlier is nil unless an undo of this run has begun before.
	earlier *progress
	steps   []*step
	// bystanders are as they were before the run, but restoring something else may disturb them.
	bystanders []*entry
	reacted    []Item
	inodes     map[uint64]host.Path
}

// Restore takes back the named run or, with "", the last. The caller holds the node's lock. On an overlay it is a preview.
func (s Store) Restore(ctx context.Context, h host.Host, name string) (*Report, error) {
	logs, err := s.logs()
	if err != nil {
		return nil, err
	}
	for _, log := range slices.Backward(logs) {
		if name != "" && log.Name() != name {
			continue
		}
		report, err := s.restore(ctx, h, log.Name())
		// A run that was killed may have changed nothing.
		if err != nil || report.ended || len(report.Lost)+len(report.Done) > 0 {
			return report, err
		}
	}
	return nil, ErrNothing
}

func (s Store) restore(ctx context.Context, h host.Host, name string) (*Report, error) {
	log, err := os.Open(string(s.dir().Join(name)))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	r := &restorer{Host: h, journal: s.journal, inodes: map[uint64]host.Path{}}
	if r.run, err = readRun(log); err != nil {
		return nil, err
	}
	marker := s.dir().Join(name + progressSuffix)
	if stored, err := os.ReadFile(string(marker)); err == nil {
		_ = json.Unmarshal(stored, &r.earlier) // without it, what was half done is left alone
	}
	if len(r.states) == 0 && strings.HasSuffix(name, bareSuffix) {
		r.lost = []line{{Lost: "all of it, since there was no room to keep it"}}
	}
	if info, err := log.Stat(); err == nil && !r.sealed {
		r.discover(info.ModTime())
	}
	r.mend(ctx)
	r.nameStrays(ctx)
	r.judge(ctx)
	r.spareWholes()
	r.note(marker, false)
	r.perform(ctx)
	if err := cmp.Or(ctx.Err(), h.Flush()); err != nil {
		return nil, err
	}
	report := r.report()
	report.Start = startOf(name)
	report.ended = r.sealed
	report.Stays = report.hasFailure() && (r.earlier == nil || !r.earlier.Failed)
	switch {
	case !h.RunMode().IsReal():
		return report, nil
	case report.Stays:
		r.note(marker, true)
		return report, nil
	}
	return report, cmp.Or(s.remove(name), syncDir(s.dir()))
}

// discover adds what the program has made during which the run was killed.
func (r *restorer) discover(lastLine time.Time) {
	for _, touched := range slices.Clone(r.entries) {
		if top, isFile := touched.subject.(*file); isFile && top.Listed {
			for _, made := range r.newMembers(r, touched, lastLine.Add(time.Minute)) {
				r.add(made)
			}
		}
	}
}

// mend finishes what a killed program has left half done, so that it can be taken back.
func (r *restorer) mend(ctx context.Context) {
	if r.sealed && r.earlier == nil {
		return
	}
	mendsPackages := false
	// Whatever fails here shows when its subject is restored.
	for _, touched := range r.entries {
		switch kept := touched.subject.(type) {
		case *user:
			_ = r.MendUser(ctx, kept.Name, kept.bare())
		case *group:
			_ = r.MendGroup(ctx, touched.thing().Name, nil)
		case *pkg:
			mendsPackages = true
		}
	}
	if !mendsPackages {
		return
	}
	if installed, err := r.Packages(ctx); err == nil && installed.Interrupted {
		_ = r.ChangePackages(ctx, host.Transaction{Action: host.Mend})
	}
}

// judge looks at everything before anything changes, since restoring one thing may alter another.
func (r *restorer) judge(ctx context.Context) {
	looker := &looker{View: r, effects: -2}
	for _, touched := range r.entries {
		if kept, isUnit := touched.subject.(*unit); isUnit {
			r.ExpectUnit(kept.Name)
		} else if isVersion(touched.subject) {
			r.ExpectOffer(touched.thing().Name)
		}
	}
	for _, touched := range slices.Backward(r.entries) {
		kept, isRecord := touched.subject.(*record)
		isStep := isRecord && kept.Step > 0
		isUnchanged := !isStep && r.sealed && touched.after == touched.was()
		if isRecord && r.isVoid(kept) || isUnchanged && !r.isDelicate(touched.subject) {
			continue
		}
		now, err := touched.look(ctx, looker)
		resumed := r.earlier != nil && r.earlier.Due[touched.key()]
		next := &step{entry: touched, err: err}
		switch why := r.whyLost(ctx, touched); {
		case r.earlier != nil && slices.Contains(r.earlier.Bystanders, touched.key()),
			now == touched.was() && !resumed && r.isDelicate(touched.subject):
			r.bystanders = append(r.bystanders, touched)
			continue
		case isUnchanged:
			continue
		case err != nil:
		case isStep && (!r.sealed || now == touched.after || r.predates(now, kept)):
		case now == touched.was() && !resumed:
			continue
		case now == touched.was():
			next.done = true
		case why != "":
			r.lost = append(r.lost, line{State: touched.state, Lost: touched.thing().String() + ": " + why})
			continue
		case now != touched.after && !r.mayBeOwn(touched, now, resumed):
			next.err = leftAlone("it was changed since")
		}
		r.steps = append(r.steps, next)
	}
}

func (r *restorer) whyLost(ctx context.Context, touched *entry) string {
	switch kept := touched.subject.(type) {
	case *file:
		if kept.isLost() && kept.Kind == host.Special {
			return "it was a device, pipe or socket"
		} else if kept.isLost() {
			return "it was too large to keep"
		}
	case *pkg:
		if kept.Version != "" && !kept.isOnOffer(ctx, r) {
			return "no repository offers its version " + kept.Version
		}
	}
	return ""
}

// mayBeOwn reports whether a mark that the run did not end with can stem from work that was cut short.
func (r *restorer) mayBeOwn(touched *entry, now string, resumed bool) bool {
	if r.sealed && !resumed {
		return false
	}
	kept, isFile := touched.subject.(*file)
	return !isFile || kept.mayBeOwn(now, touched.after)
}

// note lets an undo that is cut short go on. A full disk must not keep one from freeing it.
func (r *restorer) note(marker host.Path, failed bool) {
	noted := progress{Due: map[string]bool{}, Failed: failed || r.earlier != nil && r.earlier.Failed}
	for _, step := range r.steps {
		noted.Due[step.key()] = !errors.Is(step.err, ErrLeftAlone)
	}
	for _, touched := range r.bystanders {
		noted.Bystanders = append(noted.Bystanders, touched.key())
	}
	if text, err := json.Marshal(noted); err == nil && len(r.steps) > 0 && r.RunMode().IsReal() {
		_ = errors.Join(r.PutFile(marker, host.Bytes(text), host.Attrs{Mode: new(host.Mode(0o600))}), r.Flush())
	}
}

// perform starts services last, once all that they read is back. It stops them first, but for the records that they keep.
func (r *restorer) perform(ctx context.Context) {
	var due, starts []*step
	stopAt := 0
	for _, next := range r.steps {
		kept, isUnit := next.subject.(*unit)
		switch {
		case next.err != nil || next.done:
		case isUnit && kept.verb() == host.Stop:
			due = slices.Insert(due, stopAt, next)
			stopAt++
		case isUnit && kept.verb() == host.Start:
			starts = append(starts, next)
		default:
			due = append(due, next)
			if _, isRecord := next.subject.(*record); isRecord {
				stopAt = len(due)
			}
		}
	}
	var packages []*step
	for _, next := range due {
		if isVersion(next.subject) {
			packages = append(packages, next)
			continue
		}
		r.restorePackages(ctx, packages)
		packages = nil
		if ctx.Err() != nil {
			return
		}
		next.end(next.restore(ctx, r))
	}
	r.restorePackages(ctx, packages)
	r.retry(ctx)
	r.settle(ctx)
	r.react(ctx)
	for _, start := range starts {
		start.end(start.restore(ctx, r))
	}
}

// retry serves what had to wait for something that the run had touched earlier, such as a folder that it first
// changed and then removed.
func (r *restorer) retry(ctx context.Context) {
	for progress := true; progress && ctx.Err() == nil; {
		progress = false
		for _, next := range r.steps {
			if next.waits && !isVersion(next.subject) {
				next.end(next.restore(ctx, r))
				progress = progress || !next.waits
			}
		}
	}
}

func (r *restorer) report() *Report {
	report := &Report{}
	for _, lost := range r.lost {
		report.Lost = append(report.Lost, Item{State: r.states[lost.State], What: lost.Lost})
	}
	for _, step := range r.steps {
		if !r.journal.Holds(host.Path(step.thing().Name)) && !errors.Is(step.err, errIdle) {
			report.Done = append(report.Done, Item{r.states[step.state], step.thing().String(), step.action(), step.err})
		}
	}
	report.Done = append(report.Done, r.reacted...)
	return report
}

func (r *Report) hasFailure() bool {
	return slices.ContainsFunc(r.Done, func(item Item) bool { return item.Err != nil && !errors.Is(item.Err, ErrLeftAlone) })
}
