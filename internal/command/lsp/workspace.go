package lsp

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"gosalt/engine/project"
)

// pause is how long typing must rest before a check starts.
const pause = 60 * time.Millisecond

// workspace is one project in the editor.
type workspace struct {
	Options
	ctx  context.Context
	wake chan struct{}
	// surveyed is never nil, and shown has the findings by their real path.
	surveyed atomic.Pointer[survey]
	shown    atomic.Pointer[map[string][]marked]

	mutex   sync.Mutex
	current *snapshot
	// changed holds the files that no check has taken up yet, the latest last.
	changed []string
}

// snapshot is the project between two edits.
type snapshot struct {
	// ctx ends with the next edit.
	ctx     context.Context
	end     context.CancelFunc
	buffers buffers
	open    func() (*site, error)
	// surveyed is closed once the workspace's survey is as new as it will get.
	surveyed chan struct{}
}

func startWorkspace(ctx context.Context, options Options, conn *jsonrpc2.Conn) *workspace {
	w := &workspace{Options: options, ctx: ctx, wake: make(chan struct{}, 1)}
	w.surveyed.Store(&survey{})
	w.shown.Store(&map[string][]marked{})
	w.current = w.newSnapshot(buffers{})
	go w.keepChecking(&checker{workspace: w, conn: conn, known: map[findingKey]*known{}})
	return w
}

func (w *workspace) newSnapshot(open buffers) *snapshot {
	s := &snapshot{buffers: open, surveyed: make(chan struct{})}
	s.ctx, s.end = context.WithCancel(w.ctx)
	s.open = sync.OnceValues(func() (*site, error) { return w.openSite(s.ctx, open) })
	return s
}

func (o Options) openProject(open buffers) (*project.Project, error) {
	layout := o.Layout
	layout.Fs = open.over(layout.Fs)
	layout.AllowCheckout = true
	layout.Offline = true
	layout.NoGit = true
	return project.Open(layout)
}

func (w *workspace) holds(path string) bool {
	return slices.ContainsFunc(slices.Concat([]string{w.Layout.Dir}, w.Layout.Formulas, w.Layout.Allow), func(folder string) bool {
		folder, _ = filepath.Abs(folder)
		return isBelow(path, folder) || isBelow(realPath(path), realPath(folder))
	})
}

// ignores holds for a file on the disk whose change means nothing: git's, an editor's copy, or one that is open.
func (w *workspace) ignores(path string) bool {
	_, isOpen := w.latest().buffers[realPath(path)]
	return isOpen || strings.Contains(strings.TrimPrefix(path, w.Layout.Dir), "/.") || strings.HasSuffix(path, "~")
}

func (w *workspace) latest() *snapshot {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.current
}

func (w *workspace) change(path string, edit func(open buffers, path string)) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	open := maps.Clone(w.current.buffers)
	edit(open, path)
	w.current.end()
	w.current = w.newSnapshot(open)
	w.changed = append(slices.DeleteFunc(w.changed, func(other string) bool { return other == path }), path)
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// takeChanged returns nothing for a snapshot that is outdated, so that the next one gets the files.
func (w *workspace) takeChanged(s *snapshot) []string {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if s != w.current {
		return nil
	}
	changed := w.changed
	w.changed = nil
	return changed
}

func (w *workspace) keepChecking(c *checker) {
	var checked *snapshot
	for {
		select {
		case <-w.ctx.Done():
			return
		case <-w.wake:
		}
		if s := w.latest(); s != checked {
			checked = s
			select {
			case <-s.ctx.Done():
			case <-time.After(pause):
				c.check(s)
			}
		}
	}
}
