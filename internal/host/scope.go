package host

import (
	"cmp"
	"context"
)

// Scoped returns h with a state's global arguments umask and runas as the defaults of what it does.
func Scoped(h Host, umask *Mode, user string) Host {
	if umask == nil && user == "" {
		return h
	}
	return scoped{Host: h, umask: umask, user: user}
}

type scoped struct {
	Host
	umask *Mode
	user  string
}

func (s scoped) Umask() Mode {
	if s.umask != nil {
		return *s.umask
	}
	return s.Host.Umask()
}

func (s scoped) PutFile(path Path, content Content, attrs Attrs) error {
	attrs.Umask = cmp.Or(attrs.Umask, s.umask)
	return s.Host.PutFile(path, content, attrs)
}

func (s scoped) PutDir(path Path, attrs Attrs) error {
	attrs.Umask = cmp.Or(attrs.Umask, s.umask)
	return s.Host.PutDir(path, attrs)
}

func (s scoped) Run(ctx context.Context, command Command) (Result, error) {
	return s.Host.Run(ctx, s.withDefaults(command))
}

func (s scoped) Probe(ctx context.Context, command Command) (Result, error) {
	return s.Host.Probe(ctx, s.withDefaults(command))
}

func (s scoped) withDefaults(command Command) Command {
	command.Umask, command.User = cmp.Or(command.Umask, s.umask), cmp.Or(command.User, s.user)
	return command
}

// Foreseeing returns h for a state that works out all that its commands do. A simulation then has no
// reason to doubt the states after it.
func Foreseeing(h Host) Host { return foreseeing{h} }

type foreseeing struct{ Host }

func (f foreseeing) Run(ctx context.Context, command Command) (Result, error) {
	command.Foreseen = true
	return f.Host.Run(ctx, command)
}
