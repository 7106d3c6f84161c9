package sim

import (
	"strings"
	"sync/atomic"

	"gosalt/engine/project"
	"gosalt/internal/value"
)

// Watch follows a Subject's runs on the new side of a Change. Until they read or look for something that differs, the
// old side would run just the same. The nil Watch has been touched.
type Watch struct {
	change *Change
	*difference
	touched, paused atomic.Bool
}

// Touched reports whether the old side may differ.
func (w *Watch) Touched() bool { return w == nil || w.touched.Load() }

// Touch is for a result that rests on something which the watch does not see.
func (w *Watch) Touch() {
	if w != nil && !w.paused.Load() {
		w.touched.Store(true)
	}
}

// Unseen runs work whose reading has no effect on the result.
func (w *Watch) Unseen(work func()) {
	if w != nil {
		w.paused.Store(true)
		defer w.paused.Store(false)
	}
	work()
}

// Cites is for a result that quotes a file.
func (w *Watch) Cites(file string) {
	if w != nil && w.moved[file] {
		w.Touch()
	}
}

// Searches is for a result that rests on which files hold a word.
func (w *Watch) Searches(word string) {
	if w != nil && strings.Contains(w.change.texts(), word) {
		w.Touch()
	}
}

// attach changes a node's own copy of the project.
func (w *Watch) attach(own *project.Project) {
	own.Files = own.Files.Watching(w.change.files, w.Touch)
	own.Pillar.Roots = own.Pillar.Roots.Watching(w.change.pillarFiles, w.Touch)
	own.Pillar.Loaded = w.watchPillar
}

func (w *Watch) watchPillar(pillar *value.Dict) {
	holders := make([]*value.Dict, len(w.places))
	for i, at := range w.places {
		holders[i] = pillar
		for _, key := range at.path {
			holders[i], _ = holders[i].Get(key).(*value.Dict)
		}
	}
	for i, holder := range holders {
		if holder == nil {
			w.Touch()
			return
		}
		keys := w.places[i].keys
		holder.Watch(func(key value.Value) {
			if key == nil || value.Contains(keys, key) {
				w.Touch()
			}
		})
	}
}
