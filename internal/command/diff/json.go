package diff

import (
	"gosalt/engine/sim"
	"gosalt/internal/diag/finding"
	"gosalt/internal/value"
)

// Data returns the report as --output json prints it.
func (r *Report) Data() *value.Dict {
	overview := value.NewDict()
	for _, topic := range r.Summary() {
		overview.With(topic.Label, value.Strings(topic.Items))
	}
	return value.NewDict().With("old", value.Str(r.Old)).With("new", value.Str(r.New)).
		With("summary", value.Str(r.Verdict())).
		With("overview", overview).
		With("complete", value.Bool(r.Complete())).
		With("pillar_only", value.Bool(r.PillarOnly)).
		With("nodes", value.Strings(r.Nodes)).
		With("groups", listOf(r.Groups, (*Group).data)).
		With("findings", listOf(r.Check.Findings, findingData)).
		With("not_compared", listOf(r.Gaps, (*Gap).data)).
		With("errors", sim.FaultData(r.Faults))
}

func listOf[T any](items []T, data func(T) *value.Dict) *value.List {
	list := value.NewList()
	for _, item := range items {
		list.Append(data(item))
	}
	return list
}

func (g *Group) data() *value.Dict {
	return value.NewDict().With("nodes", value.Strings(g.Nodes)).With("changes", listOf(g.Items, (*Item).data))
}

func (i *Item) data() *value.Dict {
	return value.NewDict().With("kind", value.Str(i.Kind)).With("action", value.Str(i.Action)).
		With("subject", value.Str(i.Subject)).With("variants", listOf(i.Variants, (*Variant).data))
}

func (v *Variant) data() *value.Dict {
	data := value.NewDict().With("nodes", value.Strings(v.Nodes)).With("detail", value.Str(v.Detail))
	if v.Source.Known() {
		data.With("source", value.Str(v.Source.String()))
	}
	data.With("sources", listOf(v.Places, (*Place).data))
	if v.Old != nil {
		data.With("old", v.Old)
	}
	if v.New != nil {
		data.With("new", v.New)
	}
	return data
}

func (p *Place) data() *value.Dict {
	return value.NewDict().With("source", value.Str(p.Source)).With("nodes", value.Strings(p.Nodes))
}

func (g *Gap) data() *value.Dict {
	return value.NewDict().With("subject", value.Str(g.Subject)).With("reason", value.Str(g.Reason)).With("nodes", value.Strings(g.Nodes))
}

func findingData(found finding.Finding) *value.Dict {
	return value.NewDict().With("code", value.Str(found.Code)).With("severity", value.Str(found.Severity)).
		With("file", value.Str(found.File)).With("line", value.Int(found.Line)).With("message", value.Str(found.Message)).
		With("notes", value.Strings(found.Notes)).With("nodes", value.Strings(found.Nodes))
}
