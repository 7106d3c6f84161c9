package report

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// progressInterval also keeps the line away from runs that end before anyone could read it.
const progressInterval = 100 * time.Millisecond

// Progress keeps one line of a terminal up to date. A nil Progress shows nothing.
type Progress struct {
	out   io.Writer
	width int
	stop  chan struct{}

	mutex sync.Mutex
	text  string
	since time.Time
	shown bool
}

// NewProgress starts drawing on out, a terminal of that many columns.
func NewProgress(out io.Writer, width int) *Progress {
	p := &Progress{out: out, width: width, stop: make(chan struct{})}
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

// Show says what is going on now.
func (p *Progress) Show(done, total int, what string) {
	if p == nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.text, p.since = fmt.Sprintf("[%d/%d] %s", done, total, Printable(firstLine(what))), time.Now()
}

func (p *Progress) draw() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.text != "" {
		// A line that wrapped could not be erased.
		fmt.Fprintf(p.out, "\r\x1b[K%.*s %s", max(p.width-10, 10), p.text, time.Since(p.since).Truncate(time.Second))
		p.shown = true
	}
}

// Above calls write with the line out of the way.
func (p *Progress) Above(write func()) {
	if p != nil {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		if p.shown {
			fmt.Fprint(p.out, "\r\x1b[K")
		}
		p.shown = false
	}
	write()
}

// Close removes the line.
func (p *Progress) Close() {
	if p != nil {
		p.Above(func() { p.text = "" })
		close(p.stop)
	}
}
