package finding

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/fatih/color"

	"gosalt/internal/diag"
	"gosalt/internal/diag/phrase"
)

// Formats lists what Write takes, the default first.
func Formats() []string { return []string{"text", "json", "junit", "sarif", "github", "gitlab"} }

// Write prints the report in one of the Formats.
func (r *Report) Write(out io.Writer, format string) error {
	switch format {
	case "text":
		return r.WriteText(out, false)
	case "json":
		return WriteJSON(out, r)
	case "junit":
		return r.writeJUnit(out)
	case "sarif":
		return WriteJSON(out, r.sarif())
	case "github":
		return r.writeGitHub(out)
	case "gitlab":
		return WriteJSON(out, r.gitlab())
	}
	return fmt.Errorf("unknown format %q; use %s", format, strings.Join(Formats(), ", "))
}

// WriteJSON prints a Go value as indented JSON.
func WriteJSON[T any](out io.Writer, data T) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(data)
}

// WriteText prints the findings for a person, then their number, and then the verdicts.
func (r *Report) WriteText(out io.Writer, coloured bool) error {
	var text strings.Builder
	for _, found := range r.Findings {
		entry := diag.Printable(r.Describe(found))
		if coloured {
			entry = strings.Replace(entry, string(found.Severity)+":", found.Severity.painted(), 1)
		}
		text.WriteString(entry + "\n\n")
	}
	_, err := io.WriteString(out, text.String()+r.ending())
	return err
}

// Describe returns a finding as the text has it, with its notes and its nodes.
func (r *Report) Describe(found Finding) string {
	return found.fault(string(found.Severity)).Note(r.affects(found)).Error()
}

func (r *Report) ending() string { return r.Summary() + "\n" + diag.Printable(r.verdictLine()) }

func (s Severity) painted() string {
	painter := color.New(color.Bold, color.FgYellow)
	if s == Error {
		painter = color.New(color.Bold, color.FgRed)
	}
	painter.EnableColor()
	return painter.Sprint(s, ":")
}

// Summary returns a line such as "7 checked: 1 error, 2 warnings".
func (r *Report) Summary() string {
	summary := fmt.Sprintf("%d checked: %s, %s", len(r.Checked), phrase.Count(len(r.Of(Error)), "error"), phrase.Count(len(r.Of(Warning)), "warning"))
	if r.Silenced > 0 {
		summary += fmt.Sprintf(", %d silenced", r.Silenced)
	}
	if r.Known > 0 {
		summary += fmt.Sprintf(", %d known before", r.Known)
	}
	if r.Unaffected > 0 {
		summary += fmt.Sprintf("; %d more that the change cannot reach", r.Unaffected)
	}
	return summary
}

// affects says nothing where only one node was checked.
func (r *Report) affects(found Finding) string {
	const shown = 3
	switch nodes := found.Nodes; {
	case len(nodes) == 0 || len(r.Checked)+r.Unaffected < 2:
		return ""
	case len(nodes) == len(r.Checked)+r.Unaffected:
		return fmt.Sprintf("affects all %d", len(nodes))
	case len(nodes) > shown:
		return fmt.Sprintf("affects %d: %s", len(nodes), phrase.Some(nodes, shown))
	default:
		return "affects " + strings.Join(nodes, ", ")
	}
}

// details is the message with all that explains it, for formats that hold the place apart.
func (r *Report) details(found Finding) string {
	return strings.TrimSpace(strings.Join(append(append([]string{found.Message}, found.Notes...), r.affects(found)), "\n"))
}

// writeGitHub prints the workflow commands that GitHub Actions turns into annotations.
func (r *Report) writeGitHub(out io.Writer) error {
	message := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\n", "%0A", ":", "%3A", ",", "%2C")
	var text strings.Builder
	for _, found := range r.Findings {
		fmt.Fprintf(&text, "::%s title=%s", found.Severity, found.Code)
		if found.File != "" {
			fmt.Fprintf(&text, ",file=%s,line=%d", property.Replace(diag.Printable(found.File)), max(found.Line, 1))
		}
		fmt.Fprintf(&text, "::%s\n", message.Replace(diag.Printable(r.details(found))))
	}
	_, err := io.WriteString(out, text.String()+r.ending())
	return err
}
