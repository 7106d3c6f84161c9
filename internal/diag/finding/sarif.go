package finding

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"gosalt/docs"
)

// These are the parts of SARIF 2.1.0 that code-scanning services read.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules,omitempty"`
			} `json:"driver"`
		} `json:"tool"`
		Columns string        `json:"columnKind"`
		Results []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID    Code      `json:"id"`
		Short sarifText `json:"shortDescription"`
		Full  sarifText `json:"fullDescription"`
		Help  sarifText `json:"help"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		Rule      Code            `json:"ruleId"`
		Level     Severity        `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations,omitempty"`
		// Fingerprints has the one key by which GitHub follows a result from commit to commit.
		Fingerprints struct {
			Line string `json:"primaryLocationLineHash"`
		} `json:"partialFingerprints"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				Line   int `json:"startLine"`
				Column int `json:"startColumn,omitempty"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

func (r *Report) sarif() sarifLog {
	run := sarifRun{Columns: "unicodeCodePoints", Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name = r.Command
	// In a message, brackets would make a link.
	plain := strings.NewReplacer("[", `\[`, "]", `\]`)
	for _, found := range r.Findings {
		if !slices.ContainsFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == found.Code }) {
			driver.Rules = append(driver.Rules, r.rule(found.Code))
		}
		result := sarifResult{Rule: found.Code, Level: found.Severity, Locations: []sarifLocation{locate(found)}}
		result.Message.Text = plain.Replace(r.details(found))
		result.Fingerprints.Line = found.Fingerprint
		run.Results = append(run.Results, result)
	}
	return sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

// rule has the three texts that GitHub requires. It takes at most 1,024 characters for a description.
func (r *Report) rule(code Code) sarifRule {
	title := strings.ReplaceAll(string(code), "-", " ")
	help := cmp.Or(docs.Finding(string(code)), r.Command+" has found: "+title+".")
	paragraph, _, _ := strings.Cut(help, "\n\n")
	full := fmt.Sprintf("%.1000s", strings.Join(strings.Fields(paragraph), " "))
	return sarifRule{ID: code, Short: sarifText{title}, Full: sarifText{full}, Help: sarifText{help}}
}

// fileOrSettings puts a finding without a file at the project's settings: GitHub and GitLab need a place for each.
func (f Finding) fileOrSettings() string { return cmp.Or(f.File, "gosalt.yml") }

func locate(found Finding) sarifLocation {
	address := url.URL{Path: found.fileOrSettings()}
	if path.IsAbs(found.File) {
		address.Scheme = "file"
	}
	var location sarifLocation
	location.Physical.Artifact.URI = address.String()
	location.Physical.Region.Line = max(found.Line, 1)
	location.Physical.Region.Column = found.Column
	return location
}
