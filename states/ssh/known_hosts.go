package ssh

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/ssh"
	"gosalt/states"
	"gosalt/states/kit/step"
)

// Acquaintance holds the arguments that say who knows which server.
type Acquaintance struct {
	Name string `salt:"name,required" doc:"The server."`
	User string `salt:"user" doc:"Whose known_hosts it is; by default the system's."`
}

type KnownPresent struct {
	Acquaintance
	ssh.Trust
}

func (p KnownPresent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	known, err := ssh.Server{Name: p.Name, Port: p.Port, User: p.User, Config: p.Config}.Read(env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	if known.Has(p.Trust) {
		return states.Unchanged("%s already exists in %s", p.Name, known.File()), nil
	}
	old := known.Keys()
	verb := "added to"
	if old != nil {
		verb = "updated in"
	}
	// A preview shows the new keys too, if Apply gets them.
	changes := value.NewDict().With("old", p.Describe(old))
	learn := func(ctx context.Context, h host.Host) error {
		learnt, err := known.Learn(ctx, h, p.Trust)
		if err != nil {
			return err
		}
		changes.With("new", p.Describe(learnt))
		return nil
	}
	return step.Plan(
		fmt.Sprintf("Key for %s is set to be %s %s", p.Name, verb, known.File()),
		fmt.Sprintf("%s's key saved to %s", p.Name, known.File()), changes, learn), nil
}

type KnownAbsent struct {
	Acquaintance
	Config string `salt:"config" doc:"The file, relative to the user's home; by default .ssh/known_hosts, or without a user /etc/ssh/ssh_known_hosts."`
	Port   int    `salt:"port" doc:"The server's port, if it is not 22."`
}

func (a KnownAbsent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	known, err := ssh.Server{Name: a.Name, Port: a.Port, User: a.User, Config: a.Config}.Read(env.Env)
	// A user who does not exist knows no host.
	if errors.Is(err, fs.ErrNotExist) || err == nil && known.Keys() == nil {
		return states.Unchanged("Host is already absent"), nil
	}
	if err != nil {
		return states.Plan{}, err
	}
	return step.Plan(
		fmt.Sprintf("Key for %s is set to be removed from %s", a.Name, known.File()),
		fmt.Sprintf("Key for %s removed from %s", a.Name, known.File()),
		modules.OldAndNew(ssh.Hashing{}.Describe(known.Keys()), value.None), step.Writing(known.Forget)), nil
}
