package pillar

import (
	"context"

	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/minion/target"
	"gosalt/internal/value"
)

// nodegroups lists the groups that the node is in.
type nodegroups struct {
	Key string `salt:"pillar_name" default:"nodegroups"`
}

func (*nodegroups) Paths() []string { return nil }

func (n *nodegroups) Read(_ context.Context, env *minion.Env) (Pillar, error) {
	groups, err := groupsOf(env, func(string) bool { return true })
	if err != nil {
		return Pillar{}, err
	}
	return Pillar{Data: value.NewDict().With(n.Key, value.Strings(groups))}, nil
}

// groupsOf judges only the wanted groups, since one may ask for grains that are slow to get.
func groupsOf(env *minion.Env, wanted func(name string) bool) ([]string, error) {
	node := target.Node{ID: env.Config.ID, Grains: env.Grains, Pillar: env.Pillar, Nodegroups: env.Config.Nodegroups}
	var groups []string
	for _, group := range env.Config.Nodegroups.Entries() {
		name := value.Text(group.Key)
		if !wanted(name) {
			continue
		}
		isMember, err := node.Matches("nodegroup", name)
		if err != nil {
			return nil, diag.At(group.Pos, err)
		}
		if isMember {
			groups = append(groups, name)
		}
	}
	return groups, nil
}
