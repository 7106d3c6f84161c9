package diff

import (
	"fmt"
	"slices"

	"gosalt/internal/diag/finding"
	"gosalt/internal/diag/phrase"
)

// Verdict is the report in one sentence. It holds none of the users' text.
func (r *Report) Verdict() string {
	verdict := fmt.Sprintf("%d of %s changed", r.Affected, phrase.Count(len(r.Nodes), "node"))
	switch {
	case !r.Complete():
		verdict = "incomplete; in what could be compared, " + verdict
	case r.Affected == 0:
		verdict = "no difference on " + phrase.Count(len(r.Nodes), "node")
	}
	if r.PillarOnly {
		verdict += " (pillar only, as neither side has formulas)"
	}
	if len(r.Gaps) > 0 && r.Complete() {
		verdict += ", apart from what renders on neither side"
	}
	for _, severity := range []finding.Severity{finding.Error, finding.Warning} {
		if count := len(r.Check.Of(severity)); count > 0 {
			verdict += "; " + phrase.Count(count, "new "+string(severity))
		}
	}
	return verdict
}

// Topic is a line of the summary.
type Topic struct {
	Label string
	Items []string
}

// Summary returns what a reviewer asks first: which nodes, what restarts, what goes away, and how much else there is.
func (r *Report) Summary() []Topic {
	unreached := "reaches no node"
	inert := "changes nothing"
	if len(r.Gaps) > 0 {
		unreached = "reaches nothing that is compared"
		inert += " that is compared"
	}
	byLabel := map[string][]string{unreached: r.Unreached, inert: r.Inert}
	others := map[Kind]int{}
	for _, group := range r.Groups {
		for _, item := range group.Items {
			switch label := item.label(); {
			case item.Kind == Node:
				byLabel[label] = append(byLabel[label], group.Nodes...)
			case label == "":
				others[item.Kind]++
			case len(group.Nodes) < r.Affected:
				byLabel[label] = append(byLabel[label], item.Subject+" ("+nodesInBrief(group.Nodes)+")")
			default:
				byLabel[label] = append(byLabel[label], item.Subject)
			}
		}
		if group.Items[0].Kind != Node {
			byLabel["nodes"] = append(byLabel["nodes"], group.Nodes...)
		}
	}
	byLabel["nodes"] = slices.Compact(slices.Sorted(slices.Values(byLabel["nodes"])))
	nouns := map[Kind]string{File: "file", State: "state", Pillar: "pillar key"}
	for _, kind := range []Kind{File, State, Pillar} {
		if others[kind] > 0 {
			byLabel["other changes"] = append(byLabel["other changes"], phrase.Count(others[kind], nouns[kind]))
		}
	}
	for _, gap := range r.Gaps {
		if !slices.Contains(byLabel["not compared"], gap.Subject) {
			byLabel["not compared"] = append(byLabel["not compared"], gap.Subject)
		}
	}
	var topics []Topic
	for _, label := range []string{
		"nodes", "added nodes", "removed nodes", string(Restarts), string(Reloads), string(Runs), string(Fails), "removes",
		"drops the states", string(Left), "other changes", "not compared", unreached, inert,
	} {
		if len(byLabel[label]) > 0 {
			topics = append(topics, Topic{label, byLabel[label]})
		}
	}
	return topics
}

// label is empty for an item that the summary only counts.
func (i *Item) label() string {
	switch {
	case i.Kind == Node:
		return string(i.Action) + " nodes"
	case i.Kind == Reaction, i.Action == Fails, i.Action == Left:
		return string(i.Action)
	case slices.ContainsFunc(i.Variants, func(variant *Variant) bool { return variant.Removes }):
		return "removes"
	case i.Kind == State && i.Action == Removed:
		return "drops the states"
	}
	return ""
}

func nodesInBrief(nodes []string) string {
	if len(nodes) == 1 {
		return nodes[0]
	}
	return phrase.Count(len(nodes), "node")
}
