package slsutil

import (
	"context"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

type Update struct {
	Dest       *value.Dict `salt:"dest,required" doc:"The mapping to change."`
	Source     *value.Dict `salt:"upd,required" doc:"The values that win."`
	Recursive  bool        `salt:"recursive_update" default:"true" doc:"Merge nested mappings too."`
	MergeLists bool        `salt:"merge_lists" doc:"Join lists."`
}

func (u *Update) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	if u.Recursive {
		value.Update(u.Dest, u.Source, u.MergeLists)
		return u.Dest, nil
	}
	for _, entry := range u.Source.Entries() {
		u.Dest.Put(entry)
	}
	return u.Dest, nil
}

// Strategy is how mappings merge.
type Strategy struct {
	Name       string `salt:"strategy" default:"smart" doc:"One of smart, recurse, overwrite, list and none."`
	Renderer   string `salt:"renderer" default:"yaml" doc:"The pipeline that the data came from; yamlex makes smart mean aggregate, which gosalt lacks."`
	MergeLists bool   `salt:"merge_lists" doc:"Join lists."`
}

func (s Strategy) merge(base, update *value.Dict) (*value.Dict, error) {
	if s.Name == "smart" && strings.Contains(s.Renderer, "yamlex") {
		s.Name = "aggregate"
	}
	return value.Merge(base, update, s.Name, s.MergeLists)
}

type Merge struct {
	Base   *value.Dict `salt:"obj_a,required" doc:"The mapping to start from."`
	Update *value.Dict `salt:"obj_b,required" doc:"The values that win."`
	Strategy
}

func (m *Merge) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return m.merge(m.Base, m.Update)
}

type MergeAll struct {
	Mappings []*value.Dict `salt:"lst,required" doc:"The mappings."`
	Strategy
}

func (m *MergeAll) Call(context.Context, *minion.Env, host.Host) (result value.Value, err error) {
	merged := value.NewDict()
	for _, mapping := range m.Mappings {
		if merged, err = m.merge(merged, mapping); err != nil {
			return nil, err
		}
	}
	return merged, nil
}
