// Package report prints what a run did: in gosalt's own form, and in those of Salt's outputters.
package report

import (
	"slices"
	"strings"

	"gosalt/engine"
	"gosalt/engine/low"
	"gosalt/internal/diag"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
)

// Salt returns an outcome as Salt's state functions do: each state's tag with its result.
func Salt(outcome *engine.Outcome) *value.Dict {
	results := value.NewDict()
	number := -1
	for _, result := range outcome.Results {
		result = inSaltsWords(result)
		chunk := result.Chunk
		number++
		if result.Reacted {
			number++ // Salt counts the reaction as a run of its own
		}
		data := value.DictOf(make([]value.Entry, 0, 10)).
			With("name", value.Str(chunk.Name)).With("changes", result.Changes.Copy()).
			With("result", saltResult(result.Status)).With("comment", value.Str(saltComment(result))).
			With("__sls__", value.Str(chunk.SLS)).With("__run_num__", value.Int(number)).
			With("start_time", value.Str(result.Start.Format("15:04:05.000000"))).
			With("duration", milliseconds(result)).With("__id__", value.Str(chunk.ID))
		if chunk.SLS == "" {
			data.With("__sls__", value.None)
		}
		if result.Parallel {
			data.With("__parallel__", value.Bool(true))
		}
		if result.Cosmetic {
			data.With("skip_req", value.Bool(true))
		}
		if result.Skipped {
			data.With("__state_ran__", value.Bool(false))
		}
		if result.Guarded {
			data.With("skip_watch", value.Bool(true))
		}
		if len(result.Warnings) > 0 {
			data.With("warnings", value.Strings(result.Warnings))
		}
		addResult(results, *chunk, data)
		if result.Delegate != "" {
			other, own := delegate(result, data)
			addResult(results, other, own)
		}
	}
	return results
}

// addResult lets no result hide another, though masking can make two tags equal.
func addResult(results *value.Dict, chunk low.Chunk, data *value.Dict) {
	for results.Field(chunk.Tag()) != nil {
		chunk.Name += "*"
	}
	results.With(chunk.Tag(), data)
}

func milliseconds(result *engine.Result) value.Float {
	return value.Float(result.Duration.Microseconds()) / 1000
}

func saltResult(status engine.Status) value.Value {
	if status == engine.Pending {
		return value.None
	}
	return value.Bool(status == engine.Succeeded)
}

func saltComment(result *engine.Result) string {
	comment := result.Report.Summary(result.Unplaced())
	if slices.Contains([]string{"file.managed", "file.patch"}, result.Chunk.FullFunction()) && lacksSource(result) {
		comment = "Source file " + comment
	}
	remark := func(text string) { comment = strings.TrimSuffix(comment, "\n") + "\n(" + text + ")" }
	if result.Status == engine.Pending && len(result.Triggers) > 0 {
		remark(because(result))
	}
	if result.Caveat != "" {
		remark(result.Caveat)
	}
	return strings.TrimPrefix(comment, "\n")
}

// lacksSource reports whether a missing file of the roots is all that a state has to say.
func lacksSource(result *engine.Result) bool {
	faults := diag.Split(result.Err)
	return result.Comment == "" && len(faults) == 1 && fileroots.IsNotFound(faults[0].Cause)
}

func because(result *engine.Result) string {
	return "because of " + strings.Join(result.Triggers, ", ")
}

// Errors returns faults as the list of messages that Salt gives in place of results.
func Errors(err error, heading ...string) *value.List {
	messages := value.Strings(heading)
	for _, fault := range diag.Split(diag.Distinct(err)) {
		messages.Append(value.Str(Hinted(fault).Error()))
	}
	return messages
}

// NoStates returns Salt's result for a top file that gives the node nothing.
func NoStates() *value.Dict {
	return value.NewDict().With("no_|-states_|-states_|-None", value.NewDict().
		With("result", value.Bool(false)).With("comment", value.Str("No Top file or master_tops data matches found.")).
		With("name", value.Str("No States")).With("changes", value.NewDict()).With("__run_num__", value.Int(0)))
}
