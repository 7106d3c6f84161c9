package sim

import (
	"slices"
	"strconv"
	"strings"

	"gosalt/engine/project"

	"gosalt/internal/diag"
	"gosalt/internal/value"
	"gosalt/pillar/reclass"
)

// Entry returns the pillar's entry for a key such as a:b:0, or all of it for "". If there is none, the
// error names the nearest.
func (r *Rendering) Entry(key string) (value.Entry, error) {
	entry, steps := value.Entry{Value: r.Pillar}, strings.Split(key, ":")
	for i := 0; key != "" && i < len(steps); i++ {
		holder := entry.Value
		entry.Value = value.Lookup(holder, steps[i], ":")
		if entry.Value == nil {
			return entry, diag.Errorf(diag.Pos{}, "the pillar has no key %s", key).Note(r.advice(holder, steps, i))
		}
		switch holder := holder.(type) {
		case *value.Dict:
			entry.Pos = holder.Entry(value.Str(steps[i])).Pos
		case *value.List:
			if index, err := strconv.Atoi(steps[i]); err == nil && index < holder.Len() {
				entry.Pos = holder.Pos((index + holder.Len()) % holder.Len()).Or(entry.Pos)
			}
		}
		entry.Key = value.Str(steps[i])
	}
	return entry, nil
}

func (r *Rendering) advice(holder value.Value, steps []string, failed int) string {
	if params, _ := r.Pillar.Field("_param").(*value.Dict); len(steps) == 1 && params.Field(steps[0]) != nil {
		return "did you mean _param:" + steps[0] + "?"
	}
	if colons := strings.ReplaceAll(strings.Join(steps, ":"), ".", ":"); value.Lookup(r.Pillar, colons, ":") != nil {
		return "did you mean " + colons + "?"
	}
	mapping, _ := holder.(*value.Dict)
	if nearest := diag.Nearest(steps[failed], mapping.Names()); nearest != "" {
		return "did you mean " + strings.Join(slices.Concat(steps[:failed], []string{nearest}, steps[failed+1:]), ":") + "?"
	}
	return ""
}

// Trace returns the history of a node's values in the last of the project's models, which has the last
// word. It is nil without a model.
func Trace(project *project.Project, name string) (*reclass.Trace, error) {
	models := project.Pillar.Models
	if len(models) == 0 {
		return nil, nil
	}
	model := models[len(models)-1]
	model.Options.Overrides = project.Pillar.Set
	return model.Trace(name, model.Options)
}
