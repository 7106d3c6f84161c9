package undo

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"gosalt/internal/host"
)

// A killed run has no seal. What follows tells its work from what was done after it.

// ending is when a state has ended, with the own marks of the users that it has changed.
type ending struct {
	At    time.Time         `json:"at"`
	Users map[string]string `json:"users,omitempty"`
}

// timeline follows the endings of a log.
type timeline struct {
	// unfinished holds, for each state that has not ended, the paths where it may have put anything.
	unfinished map[int][]host.Path
	lastEnd    time.Time
	// endedUsers holds the own mark of each user that no state is at work on.
	endedUsers map[string]string
}

func newTimeline() timeline {
	return timeline{unfinished: map[int][]host.Path{}, endedUsers: map[string]string{}}
}

func (t *timeline) follow(added line) {
	switch {
	case added.File != nil && slices.Contains(added.File.Wants, anything):
		t.unfinished[added.State] = append(t.unfinished[added.State], added.File.path())
	case added.User != nil:
		delete(t.endedUsers, added.User.Name)
	case added.End != nil:
		delete(t.unfinished, added.State)
		t.lastEnd = added.End.At
		maps.Copy(t.endedUsers, added.End.Users)
	}
}

// ownMark leaves out what a change to a group alters in passing.
func (u *user) ownMark() string {
	if u.Entry == nil {
		return Absent
	}
	return digestOf(fmt.Appendln(nil, u.Entry.UID, u.Entry.Gecos, u.Entry.Home, u.Entry.Shell, u.Shadow.Password))
}

func (r *Recording) noteEnd() {
	if !r.recorder.isReal() {
		return
	}
	end := &ending{At: time.Now(), Users: map[string]string{}}
	for _, name := range r.users {
		if now, err := readUser(r.Host, name); err == nil {
			end.Users[name] = now.ownMark()
		}
	}
	r.recorder.mutex.Lock()
	defer r.recorder.mutex.Unlock()
	run := r.recorder.run
	// A program may write the files of earlier states too.
	if len(run.unfinished[r.state.Index])+len(end.Users) > 0 || r.ranProgram && !run.lastEnd.IsZero() {
		r.recorder.write(r.state, line{End: end}, nil)
	}
}

// lastWork is how long a program is taken to have gone on after the log's last line.
const lastWork = time.Minute

// discover adds what the program has made during which the run was killed.
func (r *restorer) discover() {
	r.inFlight = map[host.Path]bool{}
	for _, touched := range slices.Clone(r.entries) {
		if top, isFile := touched.subject.(*file); isFile && top.Listed {
			for _, made := range r.newMembers(r, touched, r.lastLine.Add(lastWork)) {
				r.add(made)
			}
		}
	}
	for _, paths := range r.unfinished {
		for _, path := range paths {
			r.inFlight[path] = true
		}
	}
}

// mayBeOwn reports whether a mark that the run did not end with can stem from a run, or an undo, that was cut short.
func (r *restorer) mayBeOwn(touched *entry, now string, resumed bool) bool {
	if r.sealed && !resumed {
		return false
	}
	switch kept := touched.subject.(type) {
	case *file:
		own := append([]string{contentOf(kept.was()), contentOf(touched.after), Absent}, kept.Wants...)
		return !kept.Touched && now != Absent || slices.Contains(own, contentOf(now)) ||
			!r.sealed && slices.Contains(own, anything) && !r.isNewerThanRun(kept.path())
	case *user:
		ended, hasEnded := r.endedUsers[kept.Name]
		found, _ := readUser(r, kept.Name) // its mark has told of a failure
		return resumed || !hasEnded || found.ownMark() == ended
	}
	return true
}

func (r *restorer) isNewerThanRun(path host.Path) bool {
	end := r.lastEnd
	if within(r.inFlight, path) != "" {
		end = r.lastLine.Add(lastWork)
	}
	info, _ := lstat(r, path) // as above
	return info.Kind != host.Dir && !isKernelFile(path) && isWrittenAfter(info, end)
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
