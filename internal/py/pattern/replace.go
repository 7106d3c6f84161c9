package pattern

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// MaxGrowth is how much longer replacements may make a text.
const MaxGrowth = 64 << 20

// Sub is re.subn: the replacement takes \1, \g<name> and escapes such as \n. A count of 0 replaces
// every match. It also returns how many it replaced.
func (re *Regexp) Sub(replacement, text string, count int) (string, int, error) {
	parts, err := re.parseReplacement(replacement)
	if err != nil {
		return "", 0, err
	}
	matches, err := re.Matches(text, count)
	if len(matches) == 0 || err != nil {
		return text, 0, err
	}
	var out strings.Builder
	done := 0
	for _, match := range matches {
		start, end := match.Span(0)
		expanded, err := parts.expand(match)
		if err != nil {
			return text, 0, err
		}
		out.WriteString(text[done:start])
		out.WriteString(expanded)
		done = end
		if out.Len() > done+MaxGrowth {
			return text, 0, tooLong()
		}
	}
	out.WriteString(text[done:])
	return out.String(), len(matches), nil
}

func tooLong() error {
	return fmt.Errorf("the replacements add more than the limit of %d MiB", MaxGrowth>>20)
}

// Expand returns the replacement with this match's groups filled in.
func (m *Match) Expand(replacement string) (string, error) {
	parts, err := m.re.parseReplacement(replacement)
	if err != nil {
		return "", err
	}
	return parts.expand(m)
}

// part is literal text, followed by a group unless that is noGroup.
type part struct {
	literal string
	group   int
}

const noGroup = -1

type template []part

func (t template) expand(match *Match) (string, error) {
	var out strings.Builder
	for _, part := range t {
		out.WriteString(part.literal)
		if part.group != noGroup {
			out.WriteString(match.Group(part.group))
		}
		if out.Len() > len(match.text)+MaxGrowth {
			return "", tooLong()
		}
	}
	return out.String(), nil
}

func (re *Regexp) parseReplacement(replacement string) (template, error) {
	var parts template
	for in := (reader{rest: replacement}); ; {
		literal, rest, found := strings.Cut(in.rest, `\`)
		parts = append(parts, part{literal, noGroup})
		if !found {
			return parts, nil
		}
		in.rest = rest
		escaped, err := re.replacementEscape(&in)
		if err != nil {
			return nil, fmt.Errorf("invalid replacement: %w", err)
		}
		parts = append(parts, escaped)
	}
}

func (re *Regexp) replacementEscape(in *reader) (part, error) {
	if in.accept("g<") {
		name, err := in.until(">")
		if err != nil {
			return part{}, err
		}
		group, err := groupNumber(name, re.names)
		return part{group: group}, err
	}
	if char, ok := in.octal(false); ok {
		return part{string(char), noGroup}, nil
	}
	if number := in.span(decimalDigits, 2); number != "" {
		group, err := groupNumber(number, re.names)
		return part{group: group}, err
	}
	if in.rest == "" {
		return part{}, errors.New("it ends in a backslash")
	}
	switch char := in.next(); {
	case controlChar(char) != 0:
		return part{string(controlChar(char)), noGroup}, nil
	case char == '\\':
		return part{`\`, noGroup}, nil
	case isASCIILetter(char):
		return part{}, fmt.Errorf(`bad escape \%c`, char)
	default:
		return part{`\` + string(char), noGroup}, nil
	}
}

// groupNumber finds a group by its number or its name.
func groupNumber(reference string, names []string) (int, error) {
	for number, name := range names {
		if name == reference && name != "" {
			return number, nil
		}
	}
	if number, err := strconv.Atoi(reference); err == nil && number >= 0 && number < len(names) {
		return number, nil
	}
	return 0, fmt.Errorf("there is no group %q", reference)
}
