package report

import (
	"time"

	"gosalt/engine"
	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// totals counts the states of an outcome. The doubtful are among the unchanged.
type totals struct {
	changed, unknown, failed, unchanged, doubtful, lasting int
}

func count(outcome *engine.Outcome) totals {
	var sum totals
	for _, result := range outcome.Results {
		switch verdictOf(result) {
		case "failed":
			sum.failed++
		case "unknown":
			sum.unknown++
		case "irreversible":
			sum.lasting++
		case "changed":
			sum.changed++
		default:
			sum.unchanged++
			if result.Caveat != "" {
				sum.doubtful++
			}
		}
	}
	return sum
}

func verdictOf(result *engine.Result) string {
	switch {
	case result.Status == engine.Failed:
		return "failed"
	case result.Lasting:
		return "irreversible"
	case result.Unknown:
		return "unknown"
	case result.Changed():
		return "changed"
	}
	return "unchanged"
}

// Data returns a run as `apply --output json` prints it. mode is apply, test or offline.
func Data(node, mode string, outcome *engine.Outcome) *value.Dict {
	results := value.NewList()
	for _, result := range outcome.Results {
		results.Append(resultData(result))
	}
	unmanaged := value.NewList()
	for _, thing := range outcome.Unmanaged {
		entry := value.NewDict().With("kind", value.Str(thing.Kind)).With("name", value.Str(thing.Name))
		if thing.Place != "" {
			entry.With("place", value.Str(thing.Place))
		}
		unmanaged.Append(entry)
	}
	sum := count(outcome)
	data := value.NewDict().With("node", value.Str(node)).With("mode", value.Str(mode)).With("ok", value.Bool(!outcome.Failed())).
		With("summary", value.NewDict().With("changed", value.Int(sum.changed)).With("unknown", value.Int(sum.unknown)).
			With("failed", value.Int(sum.failed)).With("unchanged", value.Int(sum.unchanged)).With("not_run", value.Int(outcome.NotRun))).
		With("errors", faultData(diag.Split(outcome.Err))).With("warnings", faultData(outcome.Warnings)).With("states", results).
		With("unmanaged", unmanaged)
	if !outcome.Undone.IsZero() {
		data.With("undone", value.Str(outcome.Undone.Format(time.RFC3339)))
	}
	return data
}

func resultData(result *engine.Result) *value.Dict {
	chunk := result.Chunk
	data := value.NewDict().With("id", value.Str(chunk.ID)).With("function", value.Str(chunk.FullFunction())).
		With("name", value.Str(chunk.Name)).With("sls", value.Str(chunk.SLS)).With("source", value.Str(chunk.Pos.String())).
		With("result", value.Str(verdictOf(result))).With("comment", value.Str(result.Comment)).
		With("changes", result.Changes.Copy()).With("duration_ms", milliseconds(result))
	if result.Err != nil {
		data.With("errors", faultData(diag.Split(result.Err)))
	}
	if len(result.Triggers) > 0 {
		data.With("because", value.Strings(result.Triggers))
	}
	if result.Caveat != "" {
		data.With("caveat", value.Str(result.Caveat))
	}
	if len(result.Warnings) > 0 {
		data.With("warnings", value.Strings(result.Warnings))
	}
	return data
}

func faultData(faults []*diag.Error) *value.List {
	list := value.NewList()
	for _, fault := range faults {
		data := value.NewDict().With("message", value.Str(fault.Cause.Error()))
		if fault.Pos.Known() {
			data.With("file", value.Str(fault.Pos.Source.Name)).With("line", value.Int(fault.Pos.Line))
		}
		if len(fault.Notes) > 0 {
			data.With("notes", value.Strings(fault.Notes))
		}
		list.Append(data)
	}
	return list
}
