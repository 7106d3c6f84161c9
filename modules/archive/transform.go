package archive

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"gosalt/internal/args"
)

// transform is one expression of tar's --transform, such as s/^app-1.0/app/.
type transform struct {
	pattern *regexp.Regexp
	// template is the replacement, as regexp.Expand takes it.
	template string
	// nth is the first match to replace, from 1 on, and global adds the later ones.
	nth    int
	global bool
	// scope holds r if it acts on names, and s if on the targets of symbolic links.
	scope string
}

// The letters of a scope.
const (
	ofNames   = "r"
	ofTargets = "s"
)

// parseTransforms reads expressions with semicolons between them.
func parseTransforms(text string) ([]transform, error) {
	var all []transform
	scope := ofNames + ofTargets
	for text != "" {
		var flags string
		if rest, ok := strings.CutPrefix(text, "flags="); ok {
			flags, text, _ = strings.Cut(rest, ";")
			scope = rescope("", flags)
			continue
		}
		if len(text) < 2 || text[0] != 's' {
			return nil, errors.New("an expression has the form s/PATTERN/REPLACEMENT/FLAGS")
		}
		pattern, rest, _ := cutUnescaped(text[2:], text[1])
		replacement, rest, closed := cutUnescaped(rest, text[1])
		if !closed {
			return nil, fmt.Errorf("an expression lacks its last %c", text[1])
		}
		flags, text, _ = strings.Cut(rest, ";")
		parsed, err := newTransform(pattern, replacement, flags)
		if err != nil {
			return nil, err
		}
		parsed.scope = rescope(scope, flags)
		all = append(all, parsed)
	}
	return all, nil
}

func cutUnescaped(text string, delimiter byte) (before, after string, found bool) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case delimiter:
			return text[:i], text[i+1:], true
		case '\\':
			i++
		}
	}
	return text, "", false
}

// rescope applies flags, in which a capital takes its small letter away.
func rescope(scope, flags string) string {
	for _, flag := range strings.Split(flags, "") {
		scope = strings.ReplaceAll(scope, strings.ToLower(flag), "") + flag
	}
	return scope
}

func newTransform(pattern, replacement, flags string) (transform, error) {
	parsed := transform{global: strings.Contains(flags, "g")}
	for _, flag := range flags {
		switch {
		case flag >= '0' && flag <= '9':
			parsed.nth = parsed.nth*10 + int(flag-'0')
		case !strings.ContainsRune("gixrRsShH", flag):
			return transform{}, fmt.Errorf("unknown flag %c", flag)
		}
	}
	if !strings.Contains(flags, "x") {
		pattern = extended(pattern)
	}
	if regexp.MustCompile("\\\\[1-9<>`']").MatchString(pattern) {
		return transform{}, fmt.Errorf("a back-reference or a word's edge in a pattern is %w", args.ErrUnsupported)
	}
	if strings.Contains(flags, "i") {
		pattern = "(?i)" + pattern
	}
	var err error
	if parsed.pattern, err = regexp.Compile(pattern); err != nil {
		return transform{}, err
	}
	parsed.pattern.Longest()
	parsed.template, err = template(replacement)
	return parsed, err
}

// extended rewrites a basic regular expression, in which ( ) { } + ? and | are operators only after a backslash.
func extended(basic string) string {
	const operators = "(){}+?|"
	pieces := regexp.MustCompile(`\[\^?\]?(\[:\w+:\]|[^]])*\]|\\?.`)
	return pieces.ReplaceAllStringFunc(basic, func(piece string) string {
		switch {
		case piece[0] == '[':
			return strings.ReplaceAll(piece, `\`, `\\`)
		case piece[0] == '\\' && strings.ContainsAny(piece, operators):
			return piece[1:]
		case strings.ContainsAny(piece, operators):
			return `\` + piece
		}
		return piece
	})
}

func template(replacement string) (string, error) {
	var built strings.Builder
	for _, piece := range regexp.MustCompile(`\\?.`).FindAllString(replacement, -1) {
		char, escaped := strings.CutPrefix(piece, `\`)
		switch {
		case piece == "&":
			built.WriteString("${0}")
		case char == "$":
			built.WriteString("$$")
		case escaped && strings.ContainsAny(char, "0123456789"):
			built.WriteString("${" + char + "}")
		case escaped && strings.ContainsAny(char, "LlUuEabfnrtv"):
			return "", fmt.Errorf("%s in a replacement is %w", piece, args.ErrUnsupported)
		default:
			built.WriteString(char)
		}
	}
	return built.String(), nil
}

func (t transform) apply(name string) string {
	var renamed []byte
	done := 0
	first := max(t.nth, 1) - 1
	for i, match := range t.pattern.FindAllStringSubmatchIndex(name, -1) {
		if i == first || i > first && t.global {
			renamed = append(renamed, name[done:match[0]]...)
			renamed = t.pattern.ExpandString(renamed, t.template, name, match)
			done = match[1]
		}
	}
	return string(renamed) + name[done:]
}

// transformed applies the expressions that have a letter in their scope. It stops at a name that is too long
// to be extracted, which each further one could multiply.
func (o Options) transformed(letter, name string) string {
	for _, expression := range o.transforms {
		if strings.Contains(expression.scope, letter) && len(name) <= MaxNameLength {
			name = expression.apply(name)
		}
	}
	return name
}
