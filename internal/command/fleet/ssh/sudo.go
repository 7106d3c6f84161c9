package ssh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"
)

// sign is what the remote command writes to standard error on its way to root.
type sign string

const (
	passwordSign sign = "[gosalt:password]"
	rootSign     sign = "[gosalt:root]"
)

var errWrongPassword = errors.New("sudo does not take the password")

// sudoPassword is the one password of a command.
type sudoPassword struct {
	ask func() (string, error)
	// Until a node has taken it, one tries it at a time: twenty failures at once would lock the account.
	mutex  sync.Mutex
	proven bool
	fault  error
}

// try gives the password to offer, which reports whether it was taken.
func (p *sudoPassword) try(offer func(password string) error) error {
	p.mutex.Lock()
	password, err := p.ask()
	if p.proven {
		p.mutex.Unlock()
		return offer(password)
	}
	defer p.mutex.Unlock()
	if err = cmp.Or(err, p.fault); err != nil {
		return err
	}
	err = offer(password)
	p.proven = err == nil
	if errors.Is(err, errWrongPassword) {
		p.fault = fmt.Errorf("sudo needs a password, and another node has refused it")
	}
	return err
}

// becomeRoot returns once the script runs. Until then nothing else may be sent: sudo would take it for passwords.
func (s *Session) becomeRoot(ctx context.Context, password *sudoPassword) error {
	first, err := s.nextSign(ctx)
	if err != nil || first == rootSign {
		return err
	}
	return password.try(func(password string) error {
		if err := s.SendText(password + "\n"); err != nil {
			return err
		}
		second, err := s.nextSign(ctx)
		if second == passwordSign {
			return errWrongPassword
		}
		return err
	})
}

func (s *Session) nextSign(ctx context.Context) (sign, error) {
	select {
	case next := <-s.stderr.signs:
		return next, nil
	case <-s.process.Exited:
		return "", io.EOF
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case <-time.After(s.silence):
		return "", os.ErrDeadlineExceeded
	}
}

// sudoRefused reports whether a session that has ended got as far as sudo, and no further.
func (s *Session) sudoRefused() bool {
	return s.process.ProcessState.ExitCode() == 1 && len(s.stderr.signs) == 0
}
