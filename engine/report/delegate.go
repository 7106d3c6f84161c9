package report

import (
	"strings"

	"gosalt/engine"
	"gosalt/engine/low"
	"gosalt/internal/value"
)

// delegate gives Salt's form to the result of a state that has handed its work to another function: the changes
// stand under sub_state_run, and again as a result of that function. It returns the chunk and data of that result.
func delegate(result *engine.Result, data *value.Dict) (low.Chunk, *value.Dict) {
	chunk := *result.Chunk
	chunk.Module, chunk.Function, _ = strings.Cut(result.Delegate, ".")
	own := data.Copy()
	declared := value.NewDict().With("name", value.Str(chunk.Name)).With("state", value.Str(chunk.Module)).
		With("__id__", value.Str(chunk.ID)).With("fun", value.Str(chunk.Function))
	data.With("changes", value.NewDict()).With("sub_state_run", value.NewList(own.Copy().With("low", declared)))
	if result.Status == engine.Failed {
		data.With("comment", value.Str("Could not create file, see "+result.Delegate+" output"))
	}
	return chunk, own
}
