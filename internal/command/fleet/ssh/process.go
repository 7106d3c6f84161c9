package ssh

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/diag"
	"gosalt/internal/host/subprocess"
)

// The faults of a connection, before and after gosalt has started on the node.
var (
	ErrUnreachable = errors.New("unreachable")
	ErrLost        = errors.New("the connection was lost")
)

const (
	// statusSSH is ssh's exit status for its own errors.
	statusSSH = 255
	// parting is how long ssh may take to end once there is nothing more to say.
	parting = 2 * time.Second
)

// Session is one ssh process. Close it.
type Session struct {
	*wire.Link[wire.ToNode, wire.FromNode]
	process *subprocess.Process
	stderr  stderrWatch
	silence time.Duration
	closing sync.Once
	started time.Time
	// loginTime is how long gosalt took to greet.
	loginTime time.Duration
}

// start runs ssh, which outlives a Ctrl-C and can still bring the node's report.
func start(arguments []string, silence time.Duration) (_ *Session, err error) {
	s := &Session{started: time.Now(), silence: silence, stderr: stderrWatch{signs: make(chan sign, 3)}}
	command := exec.Command("ssh", arguments...)
	// A ProxyCommand may outlive ssh, and keep standard error open.
	command.Stderr, command.WaitDelay = &s.stderr, parting
	s.process, err = subprocess.Start(command, func(in, out *os.File) { command.Stdin, command.Stdout = in, out })
	if err != nil {
		return nil, err
	}
	s.Link = wire.NewLink[wire.ToNode, wire.FromNode](s.process.From, s.process.To, silence)
	return s, nil
}

// Kill ends ssh and its ProxyCommand at once. The node then stops after the state at hand.
func (s *Session) Kill() { s.process.Kill() }

// Close ends the node's input, and waits for ssh.
func (s *Session) Close() { s.closeWithin(parting) }

func (s *Session) closeWithin(limit time.Duration) {
	s.closing.Do(func() {
		s.Link.Close()
		s.process.To.Close()
		defer time.AfterFunc(limit, s.Kill).Stop()
		<-s.process.Exited
		s.process.From.Close()
	})
}

// Explain closes a session that has failed with err, and says why it did.
func (s *Session) Explain(err error) error { return s.explain(err, ErrLost) }

// explain gives the fault broken if it was the connection that failed.
func (s *Session) explain(err, broken error) error {
	hungUp := errors.Is(err, io.EOF) || errors.Is(err, syscall.EPIPE)
	if !hungUp {
		s.Kill()
	}
	s.Close()
	switch state := s.process.ProcessState; {
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = fmt.Errorf("%w: no sign of life for %s", broken, s.silence)
	case hungUp && (state.ExitCode() == statusSSH || !state.Exited()):
		err = broken
	case hungUp:
		err = fmt.Errorf("the command on the node ended early, with %s", state)
	}
	fault := &diag.Error{Cause: err}
	for line := range strings.Lines(s.stderr.text()) {
		fault = fault.Note(strings.Trim(line, "@ \r\n"))
	}
	return fault
}
