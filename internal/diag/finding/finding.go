// Package finding collects what a check has found, and writes it for people and for CI systems.
package finding

import (
	"slices"
	"strings"
	"unicode"

	"gosalt/internal/diag"
)

// Code names a kind of finding, such as "missing-source". It never changes once released.
type Code string

// Severity says whether a finding fails the check.
type Severity string

const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one thing that a check has to say.
type Finding struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	// File is empty if the finding has no place, and Line is 0 if it concerns the whole file.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Column counts characters from 1, and is 0 where it is not known.
	Column  int    `json:"column,omitempty"`
	Message string `json:"message"`
	// Excerpt is the source line.
	Excerpt string   `json:"excerpt,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	// Nodes are the nodes, pillars or tests that the finding affects.
	Nodes []string `json:"nodes,omitempty"`
	// Fingerprint names the finding in a report, and stays the same when its line moves.
	Fingerprint string `json:"fingerprint"`
	// Subject is the name that the finding is about, if it has one. It is not masked, and serves only to find it in the line.
	Subject string `json:"-"`

	silenced bool
}

// New describes a fault, whose secrets the caller has masked. A comment silences it at the fault's
// own place, or at any of the related ones.
func New(code Code, severity Severity, fault *diag.Error, related ...diag.Pos) Finding {
	found := Finding{Code: code, Severity: severity, Message: fault.Cause.Error(), Excerpt: fault.SourceLine(), Notes: slices.Clip(fault.Notes)}
	found.Subject = diag.SubjectOf(fault)
	if fault.Pos.Known() {
		found.File = fault.Pos.Source.Name
		found.Line = int(fault.Pos.Line)
		found.Column = int(fault.Pos.Column)
	}
	found.silenced = Silenced(code, append(related, fault.Pos)...)
	return found
}

// String returns "file:line: severity: message [code]".
func (f Finding) String() string {
	return f.fault(string(f.Severity)).Summary()
}

// fault returns the finding in the shape that all of gosalt's messages have.
func (f Finding) fault(label string) *diag.Error {
	var pos diag.Pos
	if f.File != "" {
		pos = (&diag.Source{Name: f.File}).At(f.Line)
	}
	first, rest, _ := strings.Cut(f.Message, "\n")
	fault := diag.Errorf(pos, "%s: %s [%s]", label, first, f.Code)
	fault.Excerpt = f.Excerpt
	for _, note := range append([]string{rest}, f.Notes...) {
		for line := range strings.Lines(note) {
			// GitHub Actions takes a line of the log that starts with two colons for a command.
			if strings.HasPrefix(strings.TrimSpace(line), "::") {
				line = "> " + line
			}
			fault.Notes = append(fault.Notes, strings.TrimSuffix(line, "\n"))
		}
	}
	return fault
}

const directive = "gosalt:ignore"

// The codes that a real run heeds too, since it refuses some of their findings unless they are silenced.
const (
	UnknownArgument Code = "unknown-argument"
	UnknownKey      Code = "unknown-key"
)

// Silenced reports whether a comment at any of the places silences a code.
func Silenced(code Code, places ...diag.Pos) bool {
	return slices.ContainsFunc(places, func(pos diag.Pos) bool { return silences(pos, code) })
}

// silences looks for the directive on the line, and in the comment lines right above it.
func silences(pos diag.Pos, code Code) bool {
	if !pos.Known() || !strings.Contains(pos.Source.Text, directive) {
		return false
	}
	for number := max(int(pos.Line), 1); number > 0; number-- {
		line := strings.TrimSpace(pos.Source.Line(number))
		if number < int(pos.Line) && !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "{#") {
			break
		}
		before, codes, _ := strings.Cut(line, directive)
		apart := func(char rune) bool { return char == ',' || char == '#' || unicode.IsSpace(char) }
		if strings.Contains(before, "#") && slices.Contains(strings.FieldsFunc(codes, apart), string(code)) {
			return true
		}
	}
	return false
}
