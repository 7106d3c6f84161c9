package finding

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
)

// maxVariants is how many findings one line may have under one code before they are folded into one,
// as happens to a line in a loop, or to a message that holds the node's name.
const maxVariants = 3

// Set groups the findings that many nodes share. The zero Set is empty; it is safe for concurrent use.
type Set struct {
	// Root is the project's folder, whose place does not count for a fingerprint.
	Root string
	// Policy changes the severity of findings, or silences them.
	Policy Policy

	mutex    sync.Mutex
	groups   map[key]*Finding
	silenced map[key]bool
}

type key struct {
	place
	message string
}

type place struct {
	code     Code
	severity Severity
	file     string
	line     int
}

func (f Finding) place() place { return place{f.Code, f.Severity, f.File, f.Line} }

// Add records findings of the named node, or of no node in particular if the name is empty.
func (s *Set) Add(node string, findings ...Finding) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.groups == nil {
		s.groups, s.silenced = map[key]*Finding{}, map[key]bool{}
	}
	for _, found := range findings {
		found = s.Policy.judge(found, s.Root)
		id := key{found.place(), found.Message}
		if found.silenced {
			s.silenced[key{place: id.place}] = true
			continue
		}
		group := s.groups[id]
		if group == nil {
			group = &found
			group.Nodes, s.groups[id] = nil, group
		}
		// The notes are those of the first node by name, in whichever order the nodes end.
		if len(group.Nodes) > 0 && node < group.Nodes[0] {
			group.Notes, group.Excerpt = found.Notes, found.Excerpt
		}
		if at, known := slices.BinarySearch(group.Nodes, node); node != "" && !known {
			group.Nodes = slices.Insert(group.Nodes, at, node)
		}
	}
}

// Silences reports whether a comment or the Policy keeps a finding out of the report.
func (s *Set) Silences(found Finding) bool { return s.Policy.judge(found, s.Root).silenced }

// Report is the result of a check.
type Report struct {
	// Command names the check, such as "gosalt validate".
	Command string `json:"command"`
	// Checked lists the nodes, pillars or tests that it covered.
	Checked []string `json:"checked"`
	// Unaffected counts those that needed no check, as the change since an older revision cannot reach them.
	Unaffected int `json:"unaffected,omitempty"`
	// Verdicts has an entry for each of Checked, if the check is about what apply would do.
	Verdicts map[string]Verdict `json:"verdicts,omitempty"`
	// Findings has the errors first, then by file and line.
	Findings []Finding `json:"findings"`
	// Silenced counts the findings that comments or settings have silenced.
	Silenced int `json:"silenced"`
	// Known counts those that are left out because a baseline or an older revision has them.
	Known int `json:"known"`

	all []Finding
}

// Report returns what has been found.
func (s *Set) Report(command string, checked []string) *Report {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	report := &Report{Command: command, Checked: append([]string{}, checked...), Silenced: len(s.silenced)}
	sorted := slices.SortedFunc(maps.Values(s.groups), func(a, b *Finding) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Code, b.Code), cmp.Compare(a.Message, b.Message))
	})
	for _, found := range sorted {
		report.all = append(report.all, *found)
	}
	fingerprint(report.all, s.Root)
	report.Findings = foldAll(report.all)
	return report
}

func foldAll(sorted []Finding) []Finding {
	folded := []Finding{}
	for len(sorted) > 0 {
		end := 1
		for sorted[0].File != "" && end < len(sorted) && sorted[end].place() == sorted[0].place() {
			end++
		}
		folded = append(folded, fold(sorted[:end])...)
		sorted = sorted[end:]
	}
	return folded
}

func fold(variants []Finding) []Finding {
	kept := slices.Clone(variants[:min(len(variants), maxVariants)])
	if len(variants) <= maxVariants {
		return kept
	}
	last := &kept[len(kept)-1]
	last.Nodes = nil
	for _, variant := range variants[maxVariants-1:] {
		last.Nodes = append(last.Nodes, variant.Nodes...)
	}
	slices.Sort(last.Nodes)
	last.Nodes = slices.Compact(last.Nodes)
	last.Notes = append(slices.Clip(last.Notes), fmt.Sprintf("and %d more of this kind at this line", len(variants)-maxVariants))
	return kept
}

// Of returns the findings of one severity.
func (r *Report) Of(severity Severity) []Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(found Finding) bool { return found.Severity != severity })
}

// Failed reports whether there is an error.
func (r *Report) Failed() bool { return len(r.Of(Error)) > 0 }
