package cmd

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"gosalt/internal/diag/phrase"
	"gosalt/internal/minion"
	"gosalt/internal/minion/secret"
)

const (
	// maxLine bounds what waits for the end of its line.
	maxLine = 16 << 10
	// backlog is how many lines may wait for a slow reader, who must not hold the command up.
	backlog = 10_000
)

// Follower is told each line of a state's command as it comes, masked. Parallel states call it at once.
type Follower func(state, line string)

type followerKey struct{}

// WithFollower has the commands of states followed or, with nil, no longer.
func WithFollower(ctx context.Context, follower Follower) context.Context {
	return context.WithValue(ctx, followerKey{}, follower)
}

// Tail passes one command's output on, in whole lines: a secret is known only line by line.
type Tail struct {
	stdout, stderr lineWriter
	lines          chan string
	dropped        atomic.Int64
	done           chan struct{}
}

// Follow returns nil unless ctx has a Follower. End the Tail with Close.
func Follow(ctx context.Context, env *minion.Env, state string) *Tail {
	follower, _ := ctx.Value(followerKey{}).(Follower)
	if follower == nil || !env.View().RunMode().IsReal() {
		return nil
	}
	var secrets *secret.Set
	if !env.ShowSecrets {
		state = env.Keyring.Secrets.Label(state)
		secrets = env.Keyring.Secrets.ForText()
	}
	t := &Tail{lines: make(chan string, backlog), done: make(chan struct{})}
	t.stdout.tail = t
	t.stderr.tail = t
	go func() {
		defer close(t.done)
		for line := range t.lines {
			line = strings.TrimRight(secrets.Text(strings.ToValidUTF8(line, "\uFFFD")), "\r")
			// Of a progress bar, a terminal would keep the last state.
			follower(state, line[strings.LastIndexByte(line, '\r')+1:])
		}
		if dropped := int(t.dropped.Load()); dropped > 0 {
			follower(state, "("+phrase.Count(dropped, "line")+" came too fast to show)")
		}
	}()
	return t
}

func (t *Tail) writers() (stdout, stderr io.Writer) {
	if t == nil {
		return nil, nil
	}
	return &t.stdout, &t.stderr
}

// Close returns once all is passed on.
func (t *Tail) Close() {
	if t == nil {
		return
	}
	for _, stream := range []*lineWriter{&t.stdout, &t.stderr} {
		if len(stream.line) > 0 {
			stream.endLine()
		}
	}
	close(t.lines)
	<-t.done
}

type lineWriter struct {
	tail *Tail
	line []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		text, ends := bytes.CutSuffix(piece, []byte("\n"))
		w.line = append(w.line, text[:min(len(text), maxLine+1-len(w.line))]...)
		if ends {
			w.endLine()
		}
	}
	return len(data), nil
}

func (w *lineWriter) endLine() {
	line := string(w.line)
	w.line = w.line[:0]
	if len(line) > maxLine {
		// Its start alone might end in a part of a secret.
		line = fmt.Sprintf("(a line of more than %d KiB)", maxLine>>10)
	}
	select {
	case w.tail.lines <- line:
	default:
		w.tail.dropped.Add(1)
	}
}
