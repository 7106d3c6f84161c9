package firewalld

import (
	"context"
	"errors"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/firewalld"
	"gosalt/modules/kit/record"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type Service struct {
	Name      string   `salt:"name,required" doc:"The service."`
	Ports     []string `salt:"ports" doc:"All its ports, such as 9100/tcp."`
	Protocols []string `salt:"protocols" doc:"All its protocols, such as gre."`
}

func (s Service) Validate() error {
	return errors.Join(checkNewName("a service", s.Name), checkNames("a protocol", s.Protocols...), checkPorts(s.Ports))
}

func (s Service) Owns() []host.Thing { return []host.Thing{firewalld.Services().Thing(s.Name)} }

func (Service) Records() record.Shape { return firewalld.Services().Shape() }

func (Service) Seek(ctx context.Context, env *minion.Env, thing host.Thing) (bool, error) {
	service, err := firewalld.Services().Find(ctx, env, thing.Name)
	return service != nil, err
}

func (s Service) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	// The listing proves that the daemon runs.
	if _, err := firewalld.Zones().Find(ctx, env.Env, "public"); err != nil {
		return states.Plan{}, err
	}
	service, err := firewalld.Services().Find(ctx, env.Env, s.Name)
	if err != nil {
		return states.Plan{}, err
	}
	e := edit{env: env, thing: s.Owns()[0], selector: "--service=" + s.Name, changes: value.NewDict()}
	if service == nil {
		service = &firewalld.Service{}
		e.commands = [][]string{{"--permanent", "--new-service=" + s.Name}}
		e.changes.With(s.Name, value.Str("Present"))
	}
	e.reconcile(list{"ports", "port", &service.Ports, s.Ports, true, coversPort(env.Env)})
	e.reconcile(list{"protocols", "protocol", &service.Protocols, s.Protocols, true, slices.Contains[[]string]})
	return e.plan(func(ctx context.Context, h host.Host, run step.Action) error {
		return firewalld.Services().Become(ctx, h, map[string]*firewalld.Service{s.Name: service}, run)
	}), nil
}
