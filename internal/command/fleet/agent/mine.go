package agent

import (
	"context"
	"fmt"
	"slices"

	"gosalt/engine/node"
	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	minefunctions "gosalt/modules/mine"
)

// publish returns the kept answers, with fresh ones of the mine_functions over them. A function that
// fails is to fail only those who ask for it.
func publish(ctx context.Context, target *node.Node) (answers *value.Dict, unanswered map[string]string, err error) {
	err = target.LoadPillar(ctx, nil)
	if err == nil {
		answers, err = minefunctions.Kept(target.Env, target.Host())
	}
	if err != nil {
		return nil, nil, err
	}
	definitions, err := minefunctions.Definitions(minefunctions.Configured(target.Env))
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

// refreshKept does what a Salt minion does hourly. The node's own mine.get prefers the kept answers,
// which must not be older than those that its peers get.
func refreshKept(ctx context.Context, target *node.Node) error {
	answers, err := minefunctions.Kept(target.Env, target.Host())
	if answers.Len() == 0 {
		return err
	}
	_, err = target.Env.Query(ctx, "mine.update", value.Args{})
	return err
}

// openMineFunctions keep an answer that is meant for some readers from reaching all: the store has
// no place for the restriction.
func openMineFunctions() []modules.Definition {
	usual := modules.NewTable(minefunctions.Functions())
	return []modules.Definition{
		modules.Define[openSend]("mine.send", usual["mine.send"].Doc),
		modules.Define[openUpdate]("mine.update", usual["mine.update"].Doc),
	}
}

func checkOpen(keywords *value.Dict) error {
	if value.Truth(keywords.Field("allow_tgt")) {
		return fmt.Errorf("allow_tgt is %w here; list the function, with allow_tgt, in the pillar's mine_functions", args.ErrUnsupported)
	}
	return nil
}

type openSend struct{ minefunctions.Send }

func (s *openSend) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	if err := checkOpen(s.Keywords); err != nil {
		return nil, err
	}
	return s.Send.Call(ctx, env, h)
}

type openUpdate struct{ minefunctions.Update }

func (u *openUpdate) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	given, _ := u.Functions.(*value.Dict)
	for _, entry := range given.Entries() {
		if err := checkOpen(modules.ArgumentsOf(entry.Value).Keywords); err != nil {
			return nil, err
		}
	}
	if !value.Truth(u.Functions) {
		// Restricted answers are not kept, or they would become public once their definition is gone.
		configured, err := minefunctions.Definitions(minefunctions.Configured(env))
		open := slices.DeleteFunc(slices.Clone(configured.Entries()), func(entry value.Entry) bool {
			return checkOpen(modules.ArgumentsOf(entry.Value).Keywords) != nil
		})
		if err != nil || len(open) == 0 {
			return value.None, err
		}
		u.Functions = value.DictOf(open)
	}
	return u.Update.Call(ctx, env, h)
}
