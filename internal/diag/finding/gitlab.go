package finding

// gitlabIssue is an item of GitLab's code quality report.
type gitlabIssue struct {
	Description string `json:"description"`
	Check       Code   `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

func (r *Report) gitlab() []gitlabIssue {
	issues := make([]gitlabIssue, len(r.Findings))
	for i, found := range r.Findings {
		issue := gitlabIssue{Description: r.details(found), Check: found.Code, Fingerprint: found.Fingerprint, Severity: "minor"}
		if found.Severity == Error {
			issue.Severity = "critical"
		}
		issue.Location.Path = found.fileOrSettings()
		issue.Location.Lines.Begin = max(found.Line, 1)
		issues[i] = issue
	}
	return issues
}
