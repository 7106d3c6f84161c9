package grains

import (
	"context"
	"fmt"

	"gosalt/internal/value"
	"gosalt/modules/grains"
	"gosalt/states"
)

type ListPresent struct {
	Key
	Value value.Value `salt:"value,required" doc:"An item, or a list of them."`
}

func (l *ListPresent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	place := l.place(env)
	name := l.path()
	text := value.Text(l.Value)
	existing := place.Get()
	items, err := place.Items(value.IsNone(existing))
	if err != nil {
		return states.Plan{}, err
	}
	if len(grains.Lacking(items, l.Value)) == 0 && !value.IsNone(existing) {
		return states.Unchanged("Value %s is already in grain %s", text, name), nil
	}
	preview := report("Grain "+name+" is set to be added", "new", value.Str(""))
	if len(items) > 0 {
		preview = report(fmt.Sprintf("Value %s is set to be appended to grain %s", text, name), "new", existing)
	}
	change, err := place.SetItems(append(items, l.additions(items)...))
	return storing(env, change, err, preview, report(fmt.Sprintf("Append value %s to grain %s", text, name), "new", change.Dict()))
}

// additions are the missing items if the state's list has merely grown. To a grain that holds others too,
// Salt 3006.0 adds the whole list, and its recorded results hold gosalt to that.
func (l *ListPresent) additions(items []value.Value) []value.Value {
	wanted := grains.Spread(l.Value)
	if len(grains.Lacking(wanted, value.NewList(items...))) > 0 {
		return wanted
	}
	return grains.Lacking(items, l.Value)
}
