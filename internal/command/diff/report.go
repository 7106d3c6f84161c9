package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gosalt/engine/sim"
	"gosalt/internal/diag"
	"gosalt/internal/diag/phrase"
	"gosalt/internal/value"
)

// Report is the differences of all nodes.
type Report struct {
	Old, New string
	// Nodes are all that were compared, and Affected counts those with a change.
	Nodes    []string
	Affected int
	// PillarOnly says that neither side has formulas.
	PillarOnly bool
	// Groups and their items come with the most sweeping first.
	Groups []*Group
	// Faults make the report incomplete.
	Faults []*diag.Error
}

// Group is the changes that the same nodes have.
type Group struct {
	Nodes []string
	Items []*Item
}

// Item is one heading, with its particulars on each set of nodes.
type Item struct {
	Heading
	Variants []*Variant
	nodes    []string
}

// Variant is a change that is the same on some nodes. Its source and its unchanged lines are those of the first.
type Variant struct {
	Change
	Nodes []string
}

func (r *Report) group(outcomes []outcome) {
	type particulars struct {
		Heading
		detail string
	}
	var items []*Item
	byHeading, variants := map[Heading]*Item{}, map[particulars]*Variant{}
	for i, outcome := range outcomes {
		r.Affected += min(len(outcome.changes), 1)
		for _, change := range outcome.changes {
			if byHeading[change.Heading] == nil {
				byHeading[change.Heading] = &Item{Heading: change.Heading}
				items = append(items, byHeading[change.Heading])
			}
			item, key := byHeading[change.Heading], particulars{change.Heading, change.Detail}
			if change.Kind != Pillar {
				key.detail = essence(change.Detail)
			}
			if variants[key] == nil {
				variants[key] = &Variant{Change: change}
				item.Variants = append(item.Variants, variants[key])
			}
			item.nodes, variants[key].Nodes = appendNew(item.nodes, r.Nodes[i]), appendNew(variants[key].Nodes, r.Nodes[i])
		}
	}
	slices.SortStableFunc(items, func(a, b *Item) int { return cmp.Compare(a.rank(), b.rank()) })
	groups := map[string]*Group{}
	for _, item := range items {
		key := strings.Join(item.nodes, "\n")
		if groups[key] == nil {
			groups[key] = &Group{Nodes: item.nodes}
			r.Groups = append(r.Groups, groups[key])
		}
		groups[key].Items = append(groups[key].Items, item)
	}
}

// essence leaves out the context of a diff, in which each node has its own name and addresses.
func essence(detail string) string {
	var changed strings.Builder
	for line := range strings.Lines(detail) {
		if line[0] != ' ' && line[0] != '@' {
			changed.WriteString(line)
		}
	}
	return changed.String()
}

func appendNew(names []string, name string) []string {
	if len(names) > 0 && names[len(names)-1] == name {
		return names
	}
	return append(names, name)
}

// rank puts first what a reviewer must not miss. A key such as kubernetes:master gives a node a whole
// role, while a _param matters only through the keys that refer to it.
func (h Heading) rank() int {
	isParam := strings.HasPrefix(h.Subject+":", "_param:")
	return slices.Index([]bool{
		h.Kind == Node,
		h.Kind == Pillar && !isParam && h.Action != Changed && strings.Count(h.Subject, ":") <= 1,
		h.Action == Fails,
		h.Kind == Pillar && !isParam,
		h.Kind == State, h.Kind == File, h.Kind == Reaction, h.Kind == Unmanaged, true,
	}, true)
}

// Title is the heading in a few words, with the mark that leads it.
func (h Heading) Title() string {
	switch h.Action {
	case Added:
		return strings.TrimSpace("+ " + string(h.Kind) + " " + h.Subject)
	case Removed:
		return strings.TrimSpace("- " + string(h.Kind) + " " + h.Subject)
	case Changed:
		return "~ " + string(h.Kind) + " " + h.Subject
	}
	return "! " + string(h.Action) + ": " + h.Subject
}

// Verdict is the report in one sentence.
func (r *Report) Verdict() string {
	verdict := fmt.Sprintf("%d of %s changed", r.Affected, phrase.Count(len(r.Nodes), "node"))
	switch {
	case len(r.Faults) > 0:
		return fmt.Sprintf("incomplete, because of %s; in what could be compared, %s", phrase.Count(len(r.Faults), "error"), verdict)
	case r.Affected == 0:
		verdict = "no difference on " + phrase.Count(len(r.Nodes), "node")
	}
	if r.PillarOnly {
		verdict += " (pillar only, as neither side has formulas)"
	}
	return verdict
}

// Data returns the report as --output json prints it.
func (r *Report) Data() *value.Dict {
	groups := value.NewList()
	for _, group := range r.Groups {
		items := value.NewList()
		for _, item := range group.Items {
			variants := value.NewList()
			for _, variant := range item.Variants {
				variants.Append(variant.data())
			}
			items.Append(value.NewDict().With("kind", value.Str(item.Kind)).With("action", value.Str(item.Action)).
				With("subject", value.Str(item.Subject)).With("variants", variants))
		}
		groups.Append(value.NewDict().With("nodes", value.Strings(group.Nodes)).With("changes", items))
	}
	return value.NewDict().With("old", value.Str(r.Old)).With("new", value.Str(r.New)).With("summary", value.Str(r.Verdict())).
		With("complete", value.Bool(len(r.Faults) == 0)).With("pillar_only", value.Bool(r.PillarOnly)).
		With("nodes", value.Strings(r.Nodes)).With("groups", groups).With("errors", sim.FaultData(r.Faults))
}

func (v *Variant) data() *value.Dict {
	data := value.NewDict().With("nodes", value.Strings(v.Nodes)).With("detail", value.Str(v.Detail))
	if v.Source.Known() {
		data.With("source", value.Str(v.Source.String()))
	}
	if v.Old != nil {
		data.With("old", v.Old)
	}
	if v.New != nil {
		data.With("new", v.New)
	}
	return data
}
