package finding

import (
	"path"

	"gosalt/internal/py/pattern"
)

// Ignore is the severity by which a Rule silences findings.
const Ignore Severity = "ignore"

// Policy is a project's own view of findings. The last rule that fits one counts.
type Policy []Rule

// Rule gives findings another severity.
type Rule struct {
	// Code is empty for all codes.
	Code Code
	// Path is a glob for files or their folders, from the project's folder. It is empty for all.
	Path     string
	Severity Severity
}

func (p Policy) judge(found Finding, root string) Finding {
	severity := found.Severity
	for _, rule := range p {
		if (rule.Code == "" || rule.Code == found.Code) && rule.covers(found.FileBelow(root)) {
			severity = rule.Severity
		}
	}
	if severity == Ignore {
		found.silenced = true
	} else {
		found.Severity = severity
	}
	return found
}

func (r Rule) covers(file string) bool {
	glob := path.Clean(r.Path)
	return r.Path == "" || file != "" && (glob == "." || pattern.Glob(glob, file) || pattern.Glob(glob+"/*", file))
}
