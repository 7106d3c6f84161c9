package finding

import (
	"encoding/xml"
	"io"
	"slices"
)

type junitSuites struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name     string        `xml:"name,attr"`
	Class    string        `xml:"classname,attr"`
	Failure  *junitFailure `xml:"failure"`
	Warnings string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Code    Code   `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit gives a test case to each thing checked, and one to the findings that belong to none.
func (r *Report) writeJUnit(out io.Writer) error {
	const shared = "(all)"
	names, findings := slices.Clip(r.Checked), map[string][]Finding{}
	for _, found := range r.Findings {
		for _, node := range found.Nodes {
			findings[node] = append(findings[node], found)
		}
		if len(found.Nodes) == 0 {
			findings[shared] = append(findings[shared], found)
		}
	}
	if len(findings[shared]) > 0 {
		names = append(names, shared)
	}
	suite := junitSuite{Name: r.Command, Tests: len(names)}
	for _, name := range names {
		test := junitCase{Name: name, Class: r.Command}
		for _, found := range findings[name] {
			test.add(found)
		}
		suite.Cases = append(suite.Cases, test)
		if test.Failure != nil {
			suite.Failures++
		}
	}
	text, err := xml.MarshalIndent(junitSuites{Suite: suite}, "", "  ")
	if err == nil {
		_, err = io.WriteString(out, xml.Header+string(text)+"\n")
	}
	return err
}

func (c *junitCase) add(found Finding) {
	text := found.fault(string(found.Severity)).Error() + "\n"
	switch {
	case found.Severity != Error:
		c.Warnings += text
	case c.Failure == nil:
		c.Failure = &junitFailure{Message: found.String(), Code: found.Code, Text: text}
	default:
		c.Failure.Text += text
	}
}
