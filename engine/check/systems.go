package check

import (
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/jinja/expr"
)

// lintSystems warns of a comparison of the grain os or os_family with a name that Salt spells otherwise.
func (t *trial) lintSystems() {
	for source := range t.lookups.sources {
		if source == nil {
			continue
		}
		warnings, known := t.misnamed.Load(source)
		if !known {
			warnings = t.misnamedSystems(source)
			t.misnamed.Store(source, warnings)
		}
		for _, warning := range warnings.([]*diag.Error) {
			t.warn(NeverTrue, nil, warning)
		}
	}
}

func (v *validation) misnamedSystems(source *diag.Source) (warnings []*diag.Error) {
	if !strings.Contains(source.Text, "grains") {
		return nil
	}
	for _, tag := range v.tags.of(source) {
		for i, word := range tag.Words {
			// Between grains and its key stand at most a bracket, or .get and a bracket.
			ofGrains := slices.ContainsFunc(tag.Words[max(i-4, 0):i], func(before expr.Word) bool {
				return before.Text == "grains" || before.Text == "grains.get"
			})
			if !ofGrains || word.Text != "os" && word.Text != "os_family" {
				continue
			}
			compared := comparedText(tag.Words[i+1:])
			meant := spellingOf(word.Text, compared.Text)
			// Authors often list two spellings to be safe.
			if meant != "" && !slices.ContainsFunc(tag.Words, func(other expr.Word) bool { return other.Text == meant }) {
				warnings = append(warnings, diag.Errorf(compared.Pos, "the grain %s is never %s", word.Text, compared.Text).
					Note("did you mean "+meant+"?"))
			}
		}
	}
	return warnings
}

// comparedText returns the text after == or != if the words start so and no filter follows, or else the zero Word.
func comparedText(words []expr.Word) expr.Word {
	if len(words) > 0 && (words[0].Text == "]" || words[0].Text == ")") {
		words = words[1:]
	}
	compares := len(words) > 1 && (words[0].Text == "==" || words[0].Text == "!=") && words[1].IsString
	if !compares || len(words) > 2 && slices.Contains([]string{"|", ".", "~", "+"}, words[2].Text) {
		return expr.Word{}
	}
	return words[1]
}

// spellingOf returns what a grain holds on the system that written names, or "" if that is written itself or not known.
func spellingOf(grain, written string) string {
	for _, system := range [][2]string{
		{"Debian", "Debian"}, {"Ubuntu", "Debian"}, {"RedHat", "RedHat"}, {"CentOS", "RedHat"}, {"Rocky", "RedHat"},
		{"AlmaLinux", "RedHat"}, {"Fedora", "RedHat"}, {"Amazon", "RedHat"}, {"SUSE", "Suse"}, {"Arch", "Arch"},
		{"Alpine", "Alpine"}, {"Gentoo", "Gentoo"}, {"FreeBSD", "FreeBSD"}, {"Windows", "Windows"}, {"MacOS", "MacOS"},
	} {
		meant := system[0]
		if grain == "os_family" {
			meant = system[1]
		}
		if strings.EqualFold(strings.ReplaceAll(written, " ", ""), system[0]) && written != meant {
			return meant
		}
	}
	return ""
}
