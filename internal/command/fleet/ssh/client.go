package ssh

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/diag"
)

// maxBanner bounds what a login may print.
const maxBanner = 64 << 10

// Client opens sessions. It is safe for concurrent use.
type Client struct {
	configFile string
	silence    time.Duration
	programs   func() (programs, error)
	password   sudoPassword
	// asking has each Access whose sudo wants a password or a terminal.
	asking sync.Map
}

// NewClient takes ssh's -F, which may be empty, how long a node may be silent, and the source of sudo's password.
func NewClient(configFile string, silence time.Duration, password func() (string, error)) *Client {
	c := &Client{configFile: configFile, silence: silence, programs: sync.OnceValues(findPrograms)}
	c.password.ask = sync.OnceValues(password)
	go c.programs() //nolint:errcheck // hashes while the pillar loads; Open gets the error
	return c
}

func (c *Client) open(ctx context.Context, access Access, first []wire.ToNode) (*Session, error) {
	if err := errors.Join(access.Check(), context.Cause(ctx)); err != nil {
		return nil, err
	}
	known, err := c.programs()
	if err != nil {
		return nil, err
	}
	session, system, err := c.run(ctx, access, known.digests(), first)
	if session != nil || err != nil {
		return session, err
	}
	wanted, err := known.suiting(system)
	if err != nil {
		return nil, err
	}
	if err := c.install(ctx, access, wanted); err != nil {
		return nil, diag.Each(err, func(fault *diag.Error) { fault.Cause = fmt.Errorf("cannot send gosalt: %w", fault.Cause) })
	}
	session, _, err = c.run(ctx, access, known.digests(), first)
	if session == nil && err == nil {
		err = fmt.Errorf("the node cannot run programs in %s; if that is mounted noexec, name another directory in gosalt:ssh:cache", access.Cache)
	}
	return session, err
}

// start returns a session in which the script is ready for its input.
func (c *Client) start(ctx context.Context, access Access, script string) (_ *Session, sudoAsks bool, _ error) {
	_, sudoAsks = c.asking.Load(access)
	session, err := start(access.arguments(c.configFile, script, sudoAsks), c.silence)
	if err != nil || !sudoAsks {
		return session, sudoAsks, err
	}
	if err := session.becomeRoot(ctx, &c.password); err != nil {
		return nil, sudoAsks, blame(ctx, session.explain(err, ErrUnreachable))
	}
	return session, sudoAsks, nil
}

// run returns a session or, if the node has none of the programs, the name of its system.
func (c *Client) run(ctx context.Context, access Access, digests string, first []wire.ToNode) (_ *Session, system string, _ error) {
	session, sudoAsks, err := c.start(ctx, access, runScript)
	if err != nil {
		return nil, "", err
	}
	defer context.AfterFunc(ctx, session.Kill)()
	err = session.SendText(access.Cache + "\n" + digests + "\n")
	for _, message := range first {
		err = errors.Join(err, session.Send(message))
	}
	// A node that has stopped reading may still have said why.
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		system, err = awaitGreeting(session)
	}
	switch {
	case err != nil:
		err = session.explain(err, ErrUnreachable)
		if access.Sudo && !sudoAsks && session.sudoRefused() {
			c.asking.Store(access, true)
			return c.run(ctx, access, digests, first)
		}
		if errors.Is(err, ErrUnreachable) {
			err = diag.Split(err)[0].Note(access.Advice)
		}
		return nil, "", blame(ctx, err)
	case system != "":
		session.Close()
		return nil, system, nil
	}
	session.loginTime = time.Since(session.started)
	go session.KeepAlive()
	return session, "", nil
}

func awaitGreeting(session *Session) (system string, err error) {
	for room := maxBanner; ; {
		line, err := session.Line(room)
		if err != nil || string(line) == wire.Greeting {
			return "", err
		}
		if system, ok := strings.CutPrefix(string(line), needsProgram); ok && system != "" {
			return system, nil
		}
		room -= len(line) + 1
	}
}

// blame prefers the reason for which gosalt itself has ended ssh.
func blame(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (c *Client) install(ctx context.Context, access Access, wanted program) error {
	packed, err := wanted.packed()
	if err != nil {
		return err
	}
	session, _, err := c.start(ctx, access, installScript)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, session.Kill)()
	err = session.SendAll(io.MultiReader(strings.NewReader(access.Cache+"\n"+wanted.digest+"\n"), bytes.NewReader(packed)))
	if err == nil {
		session.closeWithin(c.silence)
		if session.process.ProcessState.Success() {
			return nil
		}
		err = io.EOF
	}
	return blame(ctx, session.explain(err, ErrUnreachable))
}
