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

var errChanged = leftAlone("it was changed since")

// Report is what has become of a run.
type Report struct {
	Start time.Time
	// Lost cannot be taken back. Done is in the order of undoing, with the reactions last.
	Lost, Done []Item
	// Stays says that something failed, so that the next undo tries this run once more.
	Stays bool
	// Salvage, if set, is a tar archive of the old contents that were not put back.
	Salvage host.Path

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
	// unread is set if it could not be looked at, so that nobody knows whether it was changed since.
	unread bool
}

func (s *step) end(err error) {
	if errors.Is(err, host.ErrDeferred) {
		err = nil
	}
	s.err = err
	s.waits = err != nil && !errors.Is(err, errIdle)
}

func (s *step) isRestored() bool { return s.err == nil }

// wholeRun stands for what is no single state's.
var wholeRun = State{ID: "the run", Function: "state.apply"}

type restorer struct {
	host.Host
	*run
	journal host.Path
	// lastLine is when the log was last written, and inFlight holds the paths that a killed run was then at work on.
	lastLine time.Time
	inFlight map[host.Path]bool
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
	info, err := log.Stat()
	if err != nil {
		return nil, err
	}
	r := &restorer{Host: h, journal: s.journal, lastLine: info.ModTime(), inodes: map[uint64]host.Path{}}
	if r.run, err = readRun(log); err != nil {
		return nil, err
	}
	marker := s.dir().Join(name + progressSuffix)
	if stored, err := os.ReadFile(string(marker)); err == nil {
		_ = json.Unmarshal(stored, &r.earlier) // without it, what was half done is left alone
	}
	if len(r.states) == 0 && strings.HasSuffix(name, bareSuffix) {
		r.states[0] = wholeRun
		r.lost = []line{{Lost: "all of it, since there was no room to keep it"}}
	}
	if !r.sealed {
		r.discover()
	}
	r.mend(ctx)
	r.nameStrays(ctx)
	r.judge(ctx)
	r.spareWholes()
	r.spareHomes()
	r.spareLastCopies()
	r.note(marker, false)
	r.perform(ctx)
	if err := cmp.Or(ctx.Err(), h.Flush()); err != nil {
		return nil, err
	}
	report := r.report()
	report.Start = startOf(name)
	report.ended = r.sealed
	report.Stays = report.hasFailure() && (r.earlier == nil || !r.earlier.Failed)
	if !h.RunMode().IsReal() {
		return report, nil
	}
	if !report.Stays {
		report.Salvage, err = r.salvage(ctx, s.dir().Join(strings.TrimSuffix(name, logSuffix)+salvageSuffix))
		if err != nil {
			report.Stays = true
			report.Done = append(report.Done, Item{State: wholeRun, What: "saving the old contents that were not put back", Err: err})
		}
	}
	if report.Stays {
		r.note(marker, true)
		return report, nil
	}
	return report, cmp.Or(s.remove(name), syncDir(s.dir()))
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
		path, isFile := touched.subject.(*file)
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
		case r.isChangedSinceRestored(touched, now):
			next.err = errChanged
		case isStep && (!r.sealed || now == touched.after || r.predates(now, kept)):
		case now == touched.was() && !resumed:
			continue
		case now == touched.was():
			next.done = true
		case why != "":
			r.lost = append(r.lost, line{State: touched.state, Lost: touched.thing().String() + ": " + why})
			if isFile {
				r.gone[path.path()] = true
			}
			continue
		case now != touched.after && !r.mayBeOwn(touched, now, resumed):
			next.err = errChanged
			if isRecord {
				next.err = kept.whyChanged(ctx, looker)
			}
		case isFile && path.wouldExpose(r, r.lastLine):
			next.err = leftAlone("it was written since, and its old mode lets more people read it")
		}
		next.unread = next.err != nil && !errors.Is(next.err, ErrLeftAlone)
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
