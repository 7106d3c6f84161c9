package grains

import (
	"context"
	"fmt"

	"gosalt/internal/value"
	"gosalt/modules/grains"
	"gosalt/states"
)

type Append struct {
	Key
	Value   value.Value `salt:"value,required" doc:"An item, or a list of them."`
	Convert bool        `salt:"convert" doc:"Turn a plain value into a list first."`
}

func (a *Append) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	place := a.place(env)
	name := a.path()
	text := value.Text(a.Value)
	existing := place.Get()
	if existing == nil {
		return states.Plan{}, fmt.Errorf("the grain %s does not exist", name)
	}
	items, err := place.Items(a.Convert)
	if err != nil {
		return states.Plan{}, err
	}
	missing := grains.Lacking(items, a.Value)
	preview := fmt.Sprintf("Value %s in grain %s is set to be added", text, name)
	if _, isList := existing.(*value.List); !isList {
		preview = fmt.Sprintf("Grain %s is set to be converted to list and value %s will be added", name, text)
	} else if len(missing) == 0 {
		return states.Unchanged("Value %s is already in the list for grain %s", text, name), nil
	}
	change, err := place.SetItems(append(items, missing...))
	return storing(env, change, err, report(preview, "added", a.Value), report(fmt.Sprintf("Value %s was added to grain %s", text, name), "added", a.Value))
}
