package agent

import (
	"context"
	"fmt"

	"gosalt/engine/node"
	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	minefunctions "gosalt/modules/mine"
)

// kept returns the answers that mine.send and mine.update have stored.
func kept(target *node.Node) (*value.Dict, error) {
	return modules.ReadMapping(target.Host(), target.Env.Config.StateDir().Join("mine.yml"))
}

// publish returns the kept answers, with fresh ones of the mine_functions over them. A function that
// fails is to fail only those who ask for it.
func publish(ctx context.Context, target *node.Node) (answers *value.Dict, unanswered map[string]string, err error) {
	if err = target.LoadPillar(ctx, nil); err == nil {
		answers, err = kept(target)
	}
	if err != nil {
		return nil, nil, err
	}
	definitions, err := Definitions(target.Env)
	unanswered = map[string]string{}
	for _, entry := range definitions.Entries() {
		fresh, err := minefunctions.Collect(ctx, target.Env, target.Host(), value.DictOf([]value.Entry{entry}))
		if err != nil {
			unanswered[value.Text(entry.Key)] = target.Secrets().Error(err).Error()
		} else {
			answers.Put(fresh.Entries()[0])
		}
	}
	return answers, unanswered, err
}

// Definitions returns a node's mine_functions as a mapping.
func Definitions(env *minion.Env) (*value.Dict, error) {
	definitions := value.NewDict()
	switch configured := minefunctions.Configured(env).(type) {
	case *value.Dict:
		return configured, nil
	case *value.List:
		for _, name := range value.Texts(configured.Items) {
			definitions.With(name, value.None)
		}
	default:
		if value.Truth(configured) {
			return nil, fmt.Errorf("mine_functions must be a mapping or a list, not a %s", configured.Type())
		}
	}
	return definitions, nil
}

// refreshKept does what a Salt minion does hourly. The node's own mine.get prefers the kept answers,
// which must not be older than those that its peers get.
func refreshKept(ctx context.Context, target *node.Node) error {
	answers, err := kept(target)
	if answers.Len() == 0 {
		return err
	}
	if err = target.LoadPillar(ctx, nil); err == nil {
		_, err = target.Env.Query(ctx, "mine.update", value.Args{})
	}
	return err
}

// refuseRestrictedSend keeps an answer that is meant for some readers from reaching all: the store has
// no place for the restriction.
func refuseRestrictedSend(functions modules.Table) {
	send := functions["mine.send"]
	send.New = func() modules.Function { return &openSend{} }
	functions[send.Name] = send
}

type openSend struct{ minefunctions.Send }

func (s *openSend) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	if value.Truth(s.Keywords.Field("allow_tgt")) {
		return nil, fmt.Errorf("allow_tgt is %w here; list the function, with allow_tgt, in mine_functions", args.ErrUnsupported)
	}
	return s.Send.Call(ctx, env, h)
}
