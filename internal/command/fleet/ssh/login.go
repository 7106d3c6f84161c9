package ssh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/value"
)

// Former is how a node was reached before a change that the model makes. It lacks what has stayed the same.
type Former struct {
	Host string `salt:"host"`
	User string `salt:"user"`
	Port int    `salt:"port"`
}

func (f *Former) DecodeArg(given value.Value) error {
	var fields *value.Dict
	if err := args.Decode(&fields, given); err != nil {
		return err
	}
	return args.Bind(f, value.Args{Keywords: fields})
}

// ways returns the accesses to try, in order.
func (a Access) ways() []Access {
	if a.Former == (Former{}) {
		return []Access{a}
	}
	former := a
	former.Host = cmp.Or(a.Former.Host, a.Host)
	former.User = cmp.Or(a.Former.User, a.User)
	former.Port = cmp.Or(a.Former.Port, a.Port)
	return []Access{a, former}
}

// Open starts gosalt on a node. The first messages go along with the command, which saves a round trip.
func (c *Client) Open(ctx context.Context, access Access, first ...wire.ToNode) (session *Session, err error) {
	for _, way := range access.ways() {
		session, err = c.open(ctx, way, first)
		if !errors.Is(err, ErrUnreachable) {
			break
		}
	}
	return session, err
}

// A fresh login is tried this often, since sshd may be restarting. More could get the controller banned.
const (
	loginAttempts = 3
	leastPatience = 5 * time.Second
)

// LogInAgain returns why gosalt cannot be started anew on the node of an open session.
func (c *Client) LogInAgain(access Access, open *Session) (err error) {
	access.unshared = true
	patience := max(leastPatience, 3*open.loginTime)
	for attempt := range loginAttempts {
		time.Sleep(time.Duration(attempt) * time.Second)
		for _, way := range access.ways() {
			err = c.logIn(way, patience)
			if err == nil {
				return nil
			}
		}
	}
	return err
}

func (c *Client) logIn(access Access, patience time.Duration) error {
	ctx, cancel := context.WithTimeoutCause(context.Background(), patience, fmt.Errorf("no answer within %s", patience.Round(time.Second)))
	defer cancel()
	session, err := c.open(ctx, access, []wire.ToNode{{Start: &wire.Start{SilenceLimit: c.silence}}})
	if err == nil {
		session.Close()
	}
	return err
}
