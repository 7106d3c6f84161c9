package check

import (
	"context"
	"crypto/rand"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/afero"

	"gosalt/engine/project"
	"gosalt/internal/diag"
	"gosalt/internal/diag/finding"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

// BaselineFile lies in the project's folder, and lists the findings that validate leaves out.
const BaselineFile = "gosalt-baseline.yml"

const baselineHeading = "# The findings that gosalt validate accepts. Written by gosalt validate --update-baseline.\n"

// baseline holds by fingerprint the accepted findings.
type baseline map[string]accepted

// accepted is matched by its severity. The rest is for those who review the file.
type accepted struct {
	severity            finding.Severity
	code, file, message string
}

func readBaseline(project *project.Project) (baseline, error) {
	file := project.Config.Beside(BaselineFile)
	written, err := config.ReadMapping(project.Fs, file, file)
	if err != nil {
		return nil, err
	}
	known := baseline{}
	for _, entry := range written.Entries() {
		list, _ := entry.Value.(*value.List)
		if list == nil || list.Len() != 4 || list.Items[0] != value.Str(Error) && list.Items[0] != value.Str(Warning) {
			return nil, diag.Errorf(entry.Pos, "expected FINGERPRINT: [SEVERITY, CODE, FILE, MESSAGE]").
				Note("gosalt validate --update-baseline writes the file anew")
		}
		texts := value.Texts(list.Items)
		known[value.Text(entry.Key)] = accepted{finding.Severity(texts[0]), texts[1], texts[2], texts[3]}
	}
	return known, nil
}

func (b baseline) accepts(found Finding) bool { return found.IsWithin(b[found.Fingerprint].severity) }

// text has a line for each finding, by file, so that git can merge it.
func (b baseline) text() (string, error) {
	type line struct{ order, text string }
	var lines []line
	for fingerprint, entry := range b {
		fields := value.Strings([]string{string(entry.severity), entry.code, entry.file, entry.message})
		encoded, err := pyjson.Append(nil, fields, pyjson.Options{})
		if err != nil {
			return "", err
		}
		lines = append(lines, line{entry.file + "\x00" + fingerprint, fmt.Sprintf("%q: %s\n", fingerprint, encoded)})
	}
	slices.SortFunc(lines, func(a, b line) int { return strings.Compare(a.order, b.order) })
	var text strings.Builder
	text.WriteString(baselineHeading)
	for _, line := range lines {
		text.WriteString(line.text)
	}
	return text.String(), nil
}

// UpdateBaseline accepts all that the scope has, and returns the report that is left. A check of the whole project
// also drops the findings that are gone. Nothing is written for a project that cannot be read.
func UpdateBaseline(ctx context.Context, project *project.Project, scope Scope) (*Report, error) {
	report, err := scope.validate(ctx, project)
	if err != nil || len(report.Checked) == 0 {
		return report, err
	}
	known := baseline{}
	if !scope.isWhole() {
		if known, err = readBaseline(project); err != nil {
			return Unreadable(err)
		}
	}
	for _, found := range report.Unfolded() {
		if !known.accepts(found) {
			summary, _, _ := strings.Cut(found.Message, "\n")
			known[found.Fingerprint] = accepted{found.Severity, string(found.Code), found.FileBelow(project.Config.Dir), printable(summary)}
		}
	}
	text, err := known.text()
	if err == nil {
		err = replaceFile(project.Fs, project.Config.Beside(BaselineFile), text)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write the baseline: %w", err)
	}
	return report.Without(known.accepts), nil
}

// printable leaves out what YAML cannot hold.
func printable(text string) string {
	return strings.Map(func(char rune) rune {
		if !unicode.IsPrint(char) {
			return ' '
		}
		return char
	}, text)
}

func replaceFile(fsys afero.Fs, file, text string) error {
	draft := path.Join(path.Dir(file), "."+path.Base(file)+"."+rand.Text())
	err := afero.WriteFile(fsys, draft, []byte(text), 0o644)
	if err == nil {
		err = fsys.Rename(draft, file)
	}
	if err != nil {
		_ = fsys.Remove(draft) // it may not have been made
	}
	return err
}
