package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/pillar/reclass"
)

// Gap is something that could not be compared.
type Gap struct {
	Subject string
	// Reason is the first fault, and the side that has it.
	Reason string
	Nodes  []string
	// Hides says that it leaves out what does render: a whole node, or an SLS or a file that only one side fails at.
	Hides bool
}

// gapSubject is a whole node, an SLS or a file.
type gapSubject struct{ kind, name string }

const (
	slsGap  = "SLS"
	fileGap = "file"
)

var wholeNode = gapSubject{name: "all states"}

func (s gapSubject) String() string { return strings.TrimSpace(s.kind + " " + s.name) }

// addGaps also takes the faults for which each side may lack nodes. Only those that the change brings fail it.
func (r *Report) addGaps(outcomes []outcome, ofSides [2]error) {
	var lost reclass.FaultSet
	byReason := map[[2]string]*Gap{}
	add := func(subject gapSubject, node string, reasons [2]error) {
		key := [2]string{subject.String(), r.reason(reasons)}
		if byReason[key] == nil {
			byReason[key] = &Gap{Subject: key[0], Reason: key[1], Hides: subject == wholeNode || reasons[0] == nil || reasons[1] == nil}
			r.Gaps = append(r.Gaps, byReason[key])
		}
		byReason[key].Nodes = append(byReason[key].Nodes, node)
		if subject == wholeNode && reasons[0] == nil {
			lost.Add(node, reasons[1])
		}
	}
	for i, outcome := range outcomes {
		if err := outcome.refusals.Err(); err != nil {
			lost.Add(r.Nodes[i], err)
		}
		byName := func(a, b gapSubject) int { return cmp.Compare(a.String(), b.String()) }
		for _, subject := range slices.SortedFunc(maps.Keys(outcome.gaps), byName) {
			add(subject, r.Nodes[i], outcome.gaps[subject])
		}
	}
	if ofSides != [2]error{} {
		r.Gaps = append(r.Gaps, &Gap{Subject: "the list of nodes", Reason: r.reason(ofSides), Hides: true})
	}
	var brought diag.List
	if ofSides[0] == nil {
		brought.Add(ofSides[1])
	}
	brought.Add(lost.Err())
	r.Faults = diag.Split(Blame(r.New, diag.Distinct(brought.Err())))
}

func (r *Report) reason(reasons [2]error) string {
	side := "on both sides"
	if reasons[0] == nil {
		side = "in " + r.New
	} else if reasons[1] == nil {
		side = "in " + r.Old
	}
	first, _, _ := strings.Cut(diag.Split(cmp.Or(reasons[1], reasons[0]))[0].Summary(), "\n")
	return side + ": " + first
}

// Complete reports whether all that renders on either side has been compared.
func (r *Report) Complete() bool {
	return len(r.Faults) == 0 && !slices.ContainsFunc(r.Gaps, func(gap *Gap) bool { return gap.Hides })
}
