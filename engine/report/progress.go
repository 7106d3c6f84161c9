package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// progressInterval also keeps the lines away from runs that end before anyone could read them.
const progressInterval = 100 * time.Millisecond

// EraseProgress clears a terminal from the cursor's line down. The cursor rests on the first line of a
// Progress, so whoever writes this first need not know of one.
const EraseProgress = "\r\x1b[J"

// Without wrapping, a line of wide characters still takes one row.
const (
	wrapOff = "\x1b[?7l"
	wrapOn  = "\x1b[?7h"
)

// Progress keeps the last lines of a terminal up to date: a heading, and a line for each worker.
// A nil Progress shows nothing.
type Progress struct {
	out  io.Writer
	size func() (columns, rows int)
	stop chan struct{}

	mutex   sync.Mutex
	heading activity
	workers map[string]activity
	shown   bool
}

type activity struct {
	text  string
	since time.Time
}

func (a activity) line(columns int) string {
	return fmt.Sprintf("%.*s %s", max(columns-10, 10), a.text, time.Since(a.since).Truncate(time.Second))
}

// NewProgress starts drawing on out, a terminal whose size may change.
func NewProgress(out io.Writer, size func() (columns, rows int)) *Progress {
	p := &Progress{out: out, size: size, stop: make(chan struct{}), workers: map[string]activity{}}
	go func() {
		ticker := time.NewTicker(progressInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				p.draw()
			case <-p.stop:
				return
			}
		}
	}()
	return p
}

// Show sets the heading.
func (p *Progress) Show(done, total int, what string) {
	if p == nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	text := fmt.Sprintf("[%d/%d] %s", done, total, Printable(firstLine(what)))
	if text != p.heading.text {
		p.heading = activity{text, time.Now()}
	}
}

// Working gives a worker, such as a node, a line below the heading, or changes its line.
func (p *Progress) Working(worker, what string) {
	if p == nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.workers[worker] = activity{"  " + Printable(firstLine(worker+" "+what)), time.Now()}
}

// Done removes a worker's line.
func (p *Progress) Done(worker string) {
	if p == nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	delete(p.workers, worker)
}

func (p *Progress) draw() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	rows := p.rows()
	if len(rows) == 0 && !p.shown {
		return
	}
	back := "\r" + strings.Repeat("\x1b[A", max(len(rows)-1, 0))
	fmt.Fprint(p.out, EraseProgress+wrapOff+strings.Join(rows, "\r\n")+wrapOn+back)
	p.shown = len(rows) > 0
}

// rows fit the terminal, since what scrolls off it cannot be erased.
func (p *Progress) rows() []string {
	columns, height := p.size()
	var rows []string
	if p.heading.text != "" {
		rows = append(rows, p.heading.line(columns))
	}
	names := slices.Sorted(maps.Keys(p.workers))
	if room := max(height-2, 1); len(names) > room {
		// Those that have been at one thing longest are the ones to watch.
		slices.SortStableFunc(names, func(a, b string) int { return p.workers[a].since.Compare(p.workers[b].since) })
		names = names[:room-1]
		slices.Sort(names)
	}
	for _, name := range names {
		rows = append(rows, p.workers[name].line(columns))
	}
	if more := len(p.workers) - len(names); more > 0 {
		rows = append(rows, fmt.Sprintf("  and %d more", more))
	}
	return rows[:min(len(rows), max(height, 1))]
}

// Above calls write with the lines out of the way.
func (p *Progress) Above(write func()) {
	if p != nil {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		if p.shown {
			fmt.Fprint(p.out, EraseProgress)
		}
		p.shown = false
	}
	write()
}

// Close removes the lines.
func (p *Progress) Close() {
	if p == nil {
		return
	}
	p.Above(func() {
		p.heading = activity{}
		clear(p.workers)
	})
	close(p.stop)
}
