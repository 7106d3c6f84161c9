// Package mine is the execution functions that publish a node's data and read that of others.
package mine

import (
	"context"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/mine"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[Get]("mine.get", "Returns what the targeted nodes have published: the mine file's answers, and this node's own."),
		modules.Define[Send]("mine.send", "Calls a function and keeps its answer in this node's mine."),
		modules.Define[Update]("mine.update", "Calls the mine_functions and keeps their answers in this node's mine."),
		modules.Define[Delete]("mine.delete", "Removes one answer from this node's mine."),
		modules.Define[Flush]("mine.flush", "Empties this node's mine."),
	}
}

type Get struct {
	Target      []string    `salt:"tgt,required" doc:"The nodes to ask."`
	Function    value.Value `salt:"fun,required" doc:"A mine function. With a list, or names joined by commas, the result has a mapping for each."`
	Kind        string      `salt:"tgt_type|expr_form" default:"glob" doc:"The kind of target, such as glob, list, grain, pillar or compound."`
	ExcludeSelf bool        `salt:"exclude_minion" doc:"Leave this node out."`
}

func (g *Get) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	names := strings.Split(value.Text(g.Function), ",")
	list, isList := g.Function.(*value.List)
	if isList {
		names = value.Texts(list.Items)
	}
	names = slices.Compact(names)
	if !isList && len(names) == 1 {
		return g.ask(env, h, names[0])
	}
	byFunction := value.NewDict()
	for _, name := range names {
		answers, err := g.ask(env, h, name)
		if err != nil {
			return nil, err
		}
		if answers.Len() > 0 {
			byFunction.With(name, answers)
		}
	}
	return byFunction, nil
}

// ask prefers this node's own answer, which is the newer one.
func (g *Get) ask(env *minion.Env, view host.View, function string) (*value.Dict, error) {
	query := mine.Query{Target: strings.Join(g.Target, ","), Kind: g.Kind, Function: function}
	if g.Kind == "compound" {
		query.Target = strings.Join(g.Target, " ")
	}
	answers := value.NewDict()
	if env.Mine != nil {
		var err error
		if answers, err = env.Mine.Get(query); err != nil {
			return nil, err
		}
	}
	if g.ExcludeSelf {
		answers.Delete(value.Str(env.Config.ID))
		return answers, nil
	}
	kept, err := load(env, view)
	if err != nil {
		return nil, err
	}
	self := mine.Node{ID: env.Config.ID, Answers: kept.all(), Grains: env.Grains, Pillar: env.Pillar}
	own, err := mine.Table{Nodes: []mine.Node{self}, Nodegroups: env.Config.Nodegroups}.Get(query)
	for _, entry := range own.Entries() {
		answers.Put(entry)
	}
	return answers, err
}
