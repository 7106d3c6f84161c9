package pip

import (
	"errors"
	"path"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
)

// Requirement is a package as pip takes it: a name with conditions, a path or a URL.
type Requirement string

// Requirements is a list, or text with commas between its packages.
type Requirements []Requirement

func (r *Requirements) DecodeArg(given value.Value) error {
	if list, ok := given.(*value.List); ok {
		for _, item := range list.Items {
			if err := r.DecodeArg(item); err != nil {
				return err
			}
		}
		return nil
	}
	if dict, ok := given.(*value.Dict); ok && dict.Len() == 1 {
		entry := dict.Entries()[0]
		given = value.Str(value.Text(entry.Key) + " " + value.Text(entry.Value))
	}
	text, err := args.Text(given)
	for _, item := range splitRequirements(text) {
		if strings.HasPrefix(item, "-") || strings.ContainsAny(item, "\r\n") {
			return errors.New("a package cannot start with a dash or hold a line break")
		}
		*r = append(*r, Requirement(item))
	}
	return err
}

// splitRequirements splits at commas, apart from those in a URL, between extras and between conditions.
func splitRequirements(text string) (items []string) {
	for part := range strings.SplitSeq(text, ",") {
		part = strings.TrimSpace(part)
		last := len(items) - 1
		switch {
		case part == "":
		case last >= 0 && (strings.IndexAny(part, "<>=!~") == 0 || strings.Contains(items[last], "://") && !strings.Contains(part, "://") ||
			strings.LastIndex(items[last], "[") > strings.LastIndex(items[last], "]")):
			items[last] += "," + part
		default:
			items = append(items, part)
		}
	}
	return items
}

// String returns the requirement without credentials.
func (r Requirement) String() string {
	if strings.Contains(string(r), "://") {
		return host.PublicURL(string(r))
	}
	return string(r)
}

func isNameChar(char rune) bool {
	return char >= 'a' && char <= 'z' || char >= 'A' && char <= 'Z' || char >= '0' && char <= '9' || strings.ContainsRune("-_.", char)
}

// Parts returns the package's name, if the requirement tells it, and the conditions on its version.
func (r Requirement) Parts() (name string, clauses []string) {
	text := string(r)
	if _, egg, ok := strings.Cut(text, "#egg="); ok {
		text, _, _ = strings.Cut(egg, "&")
	} else if fields := strings.Split(path.Base(text), "-"); strings.HasSuffix(text, ".whl") && len(fields) >= 5 {
		return fields[0], []string{"==" + fields[1]}
	}
	rest := strings.TrimLeftFunc(text, isNameChar)
	name, rest = text[:len(text)-len(rest)], strings.Join(strings.Fields(rest), "")
	if strings.HasPrefix(rest, "[") {
		_, rest, _ = strings.Cut(rest, "]")
	}
	switch rest = strings.Trim(rest, "()"); {
	case strings.HasPrefix(name, "."):
		return "", nil
	case rest == "":
		return name, nil
	case strings.IndexAny(rest, "<>=!~") != 0:
		return "", nil
	}
	return name, strings.Split(rest, ",")
}

// Plain leaves out a marker, and the URL after a name. pip uninstall heeds neither.
func (r Requirement) Plain() Requirement {
	text, _, _ := strings.Cut(string(r), ";")
	if name, _, _ := strings.Cut(text, "@"); !strings.ContainsAny(name, ":/") {
		text = name
	}
	return Requirement(strings.TrimSpace(text))
}

// MetBy reports whether the requirement is known to need nothing. Only pip can judge a marker or most URLs.
func (r Requirement) MetBy(installed Installed) bool {
	name, clauses := r.Parts()
	have, ok := installed.Find(name)
	for _, clause := range clauses {
		ok = ok && (slices.Contains(have.Meets, clause) || have.Version != "" && satisfies(have.Version, clause))
	}
	return ok
}

// listed returns the lines of a requirements file. An option among them is a requirement that is never met.
func listed(text string) (lines Requirements) {
	for line := range strings.Lines(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\\\n", " ")) {
		line, _, _ = strings.Cut(" "+line, " #")
		line, _, _ = strings.Cut(line, " --hash")
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, Requirement(line))
		}
	}
	return lines
}
