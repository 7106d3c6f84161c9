package grains

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/value"
	"gosalt/modules/grains"
	"gosalt/states"
)

type ListAbsent struct {
	Key
	Value value.Value `salt:"value,required" doc:"An item, or a list of them."`
}

func (l *ListAbsent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	place := l.place(env)
	name := l.path()
	if !value.Truth(place.Get()) {
		return states.Unchanged("Grain %s does not exist", name), nil
	}
	items, err := place.Items(false)
	if err != nil {
		return states.Plan{}, err
	}
	unwanted, deleted := grains.Spread(l.Value), value.NewList()
	for _, item := range unwanted {
		if value.Contains(items, item) {
			deleted.Append(item)
		}
	}
	comment := func(formatIfThere string) string {
		lines := make([]string, len(unwanted))
		for i, item := range unwanted {
			format := "Value %s is absent from grain %s"
			if value.Contains(deleted.Items, item) {
				format = formatIfThere
			}
			lines[i] = fmt.Sprintf(format, value.Text(item), name)
		}
		return strings.Join(lines, "\n")
	}
	preview := comment("Value %s in grain %s is set to be deleted")
	if deleted.Len() == 0 {
		return states.Unchanged("%s", preview), nil
	}
	change, err := place.SetItems(slices.DeleteFunc(items, func(item value.Value) bool { return value.Contains(unwanted, item) }))
	return storing(env, change, err, report(preview, "deleted", deleted), report(comment("Value %s was deleted from grain %s"), "deleted", deleted))
}
