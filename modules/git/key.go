package git

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/minion/secret"
	"gosalt/internal/value"
)

// Key is the name of a setting: section.name, or section.subsection.name. See git-config(1).
type Key string

func (k *Key) DecodeArg(given value.Value) error {
	if err := (*Word)(k).DecodeArg(given); err != nil {
		return err
	}
	const letters = "abcdefghijklmnopqrstuvwxyz"
	section, _, name := k.parts()
	if section == "" || strings.IndexAny(strings.ToLower(name), letters) != 0 || strings.Trim(strings.ToLower(section+name), letters+"0123456789-") != "" {
		return errors.New("it must be a section and a name, of letters, digits and dashes, such as user.name")
	}
	return nil
}

// parts returns the subsection with the dot that follows it, so that an empty one differs from none.
func (k Key) parts() (section, subsection, name string) {
	section, rest, _ := strings.Cut(string(k), ".")
	start := strings.LastIndexByte(rest, '.') + 1
	return section, rest[:start], rest[start:]
}

// canonical returns the key as git lists it. Only a subsection keeps its case.
func (k Key) canonical() string {
	section, subsection, name := k.parts()
	return strings.ToLower(section) + "." + subsection + strings.ToLower(name)
}

// HoldsSecret reports whether the key's values are passwords or tokens, to judge by its name.
func (k Key) HoldsSecret() bool {
	return secret.IsSecretKey(string(k)) || strings.HasSuffix(k.canonical(), ".extraheader")
}

// paragraph returns the lines of a configuration file that give the key these values.
func (k Key) paragraph(values []string) string {
	if len(values) == 0 {
		return ""
	}
	header, subsection, name := k.parts()
	if subsection != "" {
		header += " " + quote(strings.TrimSuffix(subsection, "."))
	}
	lines := []string{"[" + header + "]\n"}
	for _, text := range values {
		lines = append(lines, "\t"+name+" = "+quote(text)+"\n")
	}
	return strings.Join(lines, "")
}

func quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text) + `"`
}

// KeyPattern is a regular expression for a whole key.
type KeyPattern struct{ *regexp.Regexp }

func (p *KeyPattern) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	if err != nil {
		return err
	}
	// As git does, it takes the section and the name in lower case.
	if strings.Contains(text, ".") {
		text = Key(text).canonical()
	} else {
		text = strings.ToLower(text)
	}
	p.Regexp, err = regexp.Compile("^(" + text + ")$")
	return err
}

// ValuePattern picks the values that a regular expression matches, or after a "!" the others. Without one it picks all.
type ValuePattern struct {
	expression *regexp.Regexp
	negated    bool
}

func (p *ValuePattern) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	if err != nil {
		return err
	}
	text, p.negated = strings.CutPrefix(text, "!")
	p.expression, err = regexp.Compile(text)
	return err
}

// Pick returns those values.
func (p ValuePattern) Pick(values []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(text string) bool {
		return p.expression != nil && p.expression.MatchString(text) == p.negated
	})
}
