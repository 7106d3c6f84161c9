package ssh

import (
	"context"
	"fmt"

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

// KnownPresent is ssh_known_hosts.present.
type KnownPresent struct {
	Acquaintance
	ssh.Trust
}

func (p KnownPresent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	known, err := ssh.Server{Name: p.Name, Port: p.Port, User: p.User, Config: p.Config}.Read(env.Env)
	if err != nil || known.Has(p.Trust) {
		return states.Unchanged("%s already exists in %s", p.Name, known.File()), err
	}
	old, verb := known.Keys(), "added to"
	if old != nil {
		verb = "updated in"
	}
	return states.Plan{
		Preview: states.Report{
			Comment: fmt.Sprintf("Key for %s is set to be %s %s", p.Name, verb, known.File()),
			Changes: value.NewDict().With("old", p.Describe(old)),
		},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			learnt, err := known.Learn(ctx, h, p.Trust)
			if err != nil {
				return states.Report{}, err
			}
			return states.Report{
				Comment: fmt.Sprintf("%s's key saved to %s", p.Name, known.File()),
				Changes: modules.OldAndNew(p.Describe(old), p.Describe(learnt)),
			}, nil
		},
	}, nil
}

// KnownAbsent is ssh_known_hosts.absent.
type KnownAbsent struct {
	Acquaintance
	Config string `salt:"config" doc:"The file, relative to the user's home; by default .ssh/known_hosts, or without a user /etc/ssh/ssh_known_hosts."`
	Port   int    `salt:"port" doc:"The server's port, if it is not 22."`
}

func (a KnownAbsent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	known, err := ssh.Server{Name: a.Name, Port: a.Port, User: a.User, Config: a.Config}.Read(env.Env)
	if err != nil || known.Keys() == nil {
		_, err = host.OrAbsent(host.Info{}, err) // A user who does not exist knows no host.
		return states.Unchanged("Host is already absent"), err
	}
	return step.Plan(
		fmt.Sprintf("Key for %s is set to be removed from %s", a.Name, known.File()),
		fmt.Sprintf("Key for %s removed from %s", a.Name, known.File()),
		modules.OldAndNew(ssh.Hashing{}.Describe(known.Keys()), value.None), step.Writing(known.Forget)), nil
}
