// Package orchestrate words the steps of an orchestration for people.
package orchestrate

import (
	"strings"

	"gosalt/engine"
	"gosalt/internal/value"
)

// Condense returns a step's result with, in place of the nodes' whole runs, only the states that changed.
// The failed ones are in its fault.
func Condense(step *engine.Result) *engine.Result {
	condensed := *step
	switch step.Chunk.FullFunction() {
	case "salt.state":
		byNode, _ := step.Changes.Field("ret").(*value.Dict)
		condensed.Changes = group(byNode, changedStates)
	case "salt.function":
		byNode, _ := step.Changes.Field("ret").(*value.Dict)
		condensed.Changes = group(byNode, func(answer value.Value) value.Value { return answer })
	case "salt.runner":
		if strings.HasPrefix(step.Chunk.Name, "state.") {
			condensed.Changes, _ = changedStates(step.Changes.Field("return")).(*value.Dict)
		}
	}
	if condensed.Changes.Len() == 0 && step.Status != engine.Failed {
		return step
	}
	return &condensed
}

// group shows equal texts once, below the nodes that share them.
func group(byNode *value.Dict, show func(value.Value) value.Value) *value.Dict {
	var entries []value.Entry
	places := map[string]int{}
	for name, answer := range byNode.All() {
		shown := show(answer)
		text := value.Repr(shown)
		if place, known := places[text]; known {
			entries[place].Key = value.Str(value.Text(entries[place].Key) + ", " + value.Text(name))
		} else if text != "{}" {
			places[text] = len(entries)
			entries = append(entries, value.Entry{Key: name, Value: shown})
		}
	}
	return value.DictOf(entries)
}

func changedStates(run value.Value) value.Value {
	results, _ := run.(*value.Dict)
	changed := value.NewDict()
	for tag, item := range results.All() {
		result, _ := item.(*value.Dict)
		changes, _ := result.Field("changes").(*value.Dict)
		module, _, _ := strings.Cut(value.Text(tag), "_|-")
		mark := "~ "
		if result.Field("result") == value.Bool(false) {
			mark = "✗ "
		}
		heading := mark + value.Text(result.Field("__id__")) + "  " + module
		if result.Field("name") != result.Field("__id__") {
			heading += " " + value.Text(result.Field("name"))
		}
		switch {
		case changes.Field("out") == value.Str("highstate"):
			byNode, _ := changes.Field("ret").(*value.Dict)
			changed.With(heading, group(byNode, changedStates))
		case changes.Len() > 0:
			shown := changes.Copy()
			shown.Delete(value.Str("pid"))
			changed.With(heading, shown)
		case result.Field("result") == value.None:
			changed.With(heading, result.Field("comment"))
		}
	}
	return changed
}
