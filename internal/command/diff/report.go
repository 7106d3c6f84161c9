package diff

import (
	"cmp"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/diag/finding"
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
	// Check has the findings of validate that only the new side has.
	Check finding.Report
	// Gaps are what could not be compared.
	Gaps []*Gap
	// Faults are why the new side has lost a whole node, or why the scope is empty.
	Faults []*diag.Error
	// Unreached are the edited files that no node reads. Inert are the others, if no node has a change.
	Unreached, Inert []string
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
	// Places has each line that is responsible for it on some of them.
	Places []*Place
}

// Place is a line, with the nodes on which it makes a change.
type Place struct {
	Source string
	Nodes  []string
}

func (r *Report) group(outcomes []outcome) {
	type particulars struct {
		Heading
		detail string
	}
	type citation struct {
		variant *Variant
		source  string
	}
	var items []*Item
	byHeading := map[Heading]*Item{}
	variants := map[particulars]*Variant{}
	places := map[citation]*Place{}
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
			variant := variants[key]
			item.nodes = appendNew(item.nodes, r.Nodes[i])
			variant.Nodes = appendNew(variant.Nodes, r.Nodes[i])
			if !change.Source.Known() {
				continue
			}
			cited := citation{variant, change.Source.String()}
			if places[cited] == nil {
				places[cited] = &Place{Source: cited.source}
				variant.Places = append(variant.Places, places[cited])
			}
			places[cited].Nodes = appendNew(places[cited].Nodes, r.Nodes[i])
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

// Source returns the line that is responsible on all of the item's nodes, or "" if they have different ones.
func (i *Item) Source() string {
	source := ""
	for _, variant := range i.Variants {
		for _, place := range variant.Places {
			if source != "" && source != place.Source {
				return ""
			}
			source = place.Source
		}
	}
	return source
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
