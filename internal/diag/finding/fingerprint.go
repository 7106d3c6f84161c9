package finding

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// fingerprint names each finding by what stays the same when lines move, or the project does: its code, its
// file below root, its message and the text of its line. Those that agree in all are counted from the top.
func fingerprint(findings []Finding, root string) {
	lineNumber := regexp.MustCompile(`(\bline |\.[a-z]\w*:)\d+\b`)
	inRoot := rootPattern(root)
	texts := make([]string, len(findings))
	lines := map[string][]int{}
	for i, found := range findings {
		message := inRoot.ReplaceAllString(lineNumber.ReplaceAllString(found.Message, "$1"), "$1")
		excerpt := strings.Join(strings.Fields(found.Excerpt), " ")
		texts[i] = fmt.Sprintf("%q", []string{string(found.Code), found.FileBelow(root), message, excerpt})
		lines[texts[i]] = append(lines[texts[i]], found.Line)
	}
	for text, numbers := range lines {
		slices.Sort(numbers)
		lines[text] = slices.Compact(numbers)
	}
	for i, text := range texts {
		rank, _ := slices.BinarySearch(lines[text], findings[i].Line)
		findings[i].Fingerprint = fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, text, rank)))
	}
}

func rootPattern(root string) *regexp.Regexp {
	return regexp.MustCompile(`(^|[\s'"(])` + regexp.QuoteMeta(filepath.Clean(root)+"/"))
}

// Moved returns a finding of the project in the folder root for a copy of that, in which its file has another name.
func (f Finding) Moved(root, file string) Finding {
	if f.File != "" {
		f.File = file
	}
	if strings.Contains(f.Message, filepath.Clean(root)+"/") {
		f.Message = rootPattern(root).ReplaceAllString(f.Message, "$1")
	}
	return f
}

// FileBelow returns the finding's file as it is named from the folder root.
func (f Finding) FileBelow(root string) string {
	below, err := filepath.Rel(root, f.File)
	if err != nil || f.File == "" {
		return f.File
	}
	return filepath.ToSlash(below)
}

// Since returns the report without the findings that an older one has. A warning that has become an error is
// new, and so is an error that has spread to a node which the older report found free of it.
func (r *Report) Since(old *Report) *Report {
	type spread struct{ fingerprint, node string }
	had := map[string]Severity{}
	failed := map[spread]bool{}
	for _, found := range old.Unfolded() {
		if had[found.Fingerprint] != Error {
			had[found.Fingerprint] = found.Severity
		}
		for _, node := range found.Nodes {
			failed[spread{found.Fingerprint, node}] = true
		}
	}
	checked := map[string]bool{}
	for _, node := range old.Checked {
		checked[node] = true
	}
	return r.Without(func(found Finding) bool {
		spreads := func(node string) bool { return checked[node] && !failed[spread{found.Fingerprint, node}] }
		return found.IsWithin(had[found.Fingerprint]) && (found.Severity != Error || !slices.ContainsFunc(found.Nodes, spreads))
	})
}

// IsWithin reports whether the finding is no graver than a severity, which is empty for one that was not found.
func (f Finding) IsWithin(severity Severity) bool { return severity == Error || severity == f.Severity }

// Without returns the report less the findings that are known already, which it only counts.
func (r *Report) Without(isKnown func(Finding) bool) *Report {
	rest := *r
	rest.all = slices.DeleteFunc(r.Unfolded(), isKnown)
	rest.Findings = foldAll(rest.all)
	rest.Known += len(r.all) - len(rest.all)
	return &rest
}

// Unfolded returns all findings, also where one line has too many to show.
func (r *Report) Unfolded() []Finding { return slices.Clone(r.all) }
