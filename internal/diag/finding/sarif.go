package finding

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

// These are the parts of SARIF 2.1.0 that code-scanning services read.
type (
	sarifLog struct {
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
		Results []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID Code `json:"id"`
	}
	sarifResult struct {
		Rule    Code     `json:"ruleId"`
		Level   Severity `json:"level"`
		Message struct {
			Text string `json:"text"`
		} `json:"message"`
		Locations []sarifLocation `json:"locations,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				Line int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

func (r *Report) sarif() sarifLog {
	run := sarifRun{Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name = r.Command
	// In a message, brackets would make a link.
	plain := strings.NewReplacer("[", `\[`, "]", `\]`)
	for _, found := range r.Findings {
		if rule := (sarifRule{found.Code}); !slices.Contains(driver.Rules, rule) {
			driver.Rules = append(driver.Rules, rule)
		}
		result := sarifResult{Rule: found.Code, Level: found.Severity}
		result.Message.Text = plain.Replace(r.details(found))
		if found.File != "" {
			result.Locations = []sarifLocation{locate(found)}
		}
		run.Results = append(run.Results, result)
	}
	return sarifLog{Version: "2.1.0", Runs: []sarifRun{run}}
}

func locate(found Finding) sarifLocation {
	address := url.URL{Path: found.File}
	if path.IsAbs(found.File) {
		address.Scheme = "file"
	}
	var location sarifLocation
	location.Physical.Artifact.URI, location.Physical.Region.Line = address.String(), max(found.Line, 1)
	return location
}
