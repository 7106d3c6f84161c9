package ssh

import (
	"bytes"
	"strings"
)

const maxStderr = 4 << 10

// stderrWatch keeps the start of ssh's standard error, and passes on the signs in it.
type stderrWatch struct {
	head  []byte
	signs chan sign
	// rest may hold the start of a sign.
	rest []byte
}

func (w *stderrWatch) Write(data []byte) (int, error) {
	w.head = append(w.head, data[:min(len(data), maxStderr-len(w.head))]...)
	for _, piece := range bytes.SplitAfter(append(w.rest, data...), []byte("]")) {
		for _, known := range []sign{passwordSign, rootSign} {
			if bytes.HasSuffix(piece, []byte(known)) && len(w.signs) < cap(w.signs) {
				w.signs <- known
			}
		}
		w.rest = piece[max(len(piece)-len(passwordSign), 0):]
	}
	return len(data), nil
}

// text leaves the signs out.
func (w *stderrWatch) text() string {
	return strings.NewReplacer(string(passwordSign), "", string(rootSign), "").Replace(string(w.head))
}
