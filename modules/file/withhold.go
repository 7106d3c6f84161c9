package file

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"gosalt/internal/minion/secret"
)

// A name is made of words, which a generated password or token is not.
const (
	wordForm = `(?:[a-z]{1,20}(?:[A-Z][a-z]{2,14}){0,4}|[A-Z]{1,20}|(?:[A-Z][a-z]{2,14}){1,5})[0-9]{0,2}`
	nameForm = wordForm + `(?:[_.-]` + wordForm + `)*`
)

var (
	// leadForm is what may stand before a name or a value: blanks, and the mark of a comment or an item.
	leadForm      = lazyRegexp(`^[ \t]*(?:(?:#+|;|//|-)[ \t]+|export )?`)
	structureForm = lazyRegexp(`^(?:[\[\]{}(),;#]{0,3}|-----(?:BEGIN|END) [A-Z ]+-----)$`)
	headingForm   = lazyRegexp(`^(?:\[` + nameForm + `\]|"?` + nameForm + `"?:(?: [{\[|])?)$`)
	settingForm   = lazyRegexp(`^([#;]?"?` + nameForm + `"?)([ \t]*[=:][ \t]*|[ \t]+)[^= \t]`)
)

// lazyRegexp spares the many runs that print no private file.
func lazyRegexp(form string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(form) })
}

// WithoutValues returns a text with only its layout and the names of its settings left.
func WithoutValues(text string) string {
	return strings.Join(withoutValues(slices.Collect(strings.Lines(text))), "")
}

// DiffWithoutValues is WithoutValues for a unified diff, with or without its header.
func DiffWithoutValues(diff string) string {
	if diff == largeChange {
		return diff
	}
	hunks, _ := strings.CutPrefix(diff, diffHeader)
	var signs, lines []string
	for line := range strings.Lines(hunks) {
		width := 0
		if strings.HasPrefix(line, "@@ ") {
			width = len(line)
		} else if strings.ContainsAny(line[:1], "+- ") {
			width = 1
		}
		signs = append(signs, line[:width])
		lines = append(lines, line[width:])
	}
	var shown strings.Builder
	shown.WriteString(diff[:len(diff)-len(hunks)])
	for i, line := range withoutValues(lines) {
		shown.WriteString(signs[i] + line)
	}
	return shown.String()
}

// privateLine is a line of which only lead is sure to be harmless.
type privateLine struct {
	lead, body, ending string
	// name and separator start the body of a setting.
	name, separator string
}

func parsePrivate(line string) privateLine {
	text := strings.TrimRight(line, " \t\r\n")
	parsed := privateLine{lead: leadForm().FindString(text)}
	parsed.body = text[len(parsed.lead):]
	if strings.HasSuffix(line, "\n") {
		parsed.ending = "\n"
	}
	if match := settingForm().FindStringSubmatch(parsed.body); match != nil {
		parsed.name = match[1]
		parsed.separator = match[2]
	}
	return parsed
}

// withoutValues needs all lines at once, since a password by itself can look like a setting. It takes
// `a=b` for one only among others, and `a b` only if a occurs again, as on both sides of a diff.
func withoutValues(lines []string) []string {
	parsed := make([]privateLine, len(lines))
	uses := map[string]int{}
	named := 0
	for i, line := range lines {
		parsed[i] = parsePrivate(line)
		uses[parsed[i].name]++
		if parsed[i].name != "" || headingForm().MatchString(parsed[i].body) {
			named++
		}
	}
	shown := make([]string, len(lines))
	for i, line := range parsed {
		body := secret.Mask
		switch assigns := strings.TrimSpace(line.separator) != ""; {
		case structureForm().MatchString(line.body), named > 1 && headingForm().MatchString(line.body):
			body = line.body
		case assigns && named > 1, line.name != "" && uses[line.name] > 1:
			body = line.name + line.separator + secret.Mask
		}
		shown[i] = line.lead + body + line.ending
	}
	return shown
}

// WithoutEchoes masks each word of a program's output that may come from the private text which it has read.
func WithoutEchoes(output, private string) string {
	// A program may quote only a piece of a value.
	const pieceLength = 4
	apart := func(char rune) bool { return !unicode.IsLetter(char) && !unicode.IsDigit(char) }
	pieces := func(word string) []string {
		found := append(strings.FieldsFunc(word, apart), word)
		for i := 0; i+pieceLength <= len(word); i++ {
			found = append(found, word[i:i+pieceLength])
		}
		return found
	}
	known := map[string]bool{}
	for word := range strings.FieldsSeq(private) {
		for _, piece := range pieces(word) {
			known[piece] = true
		}
	}
	var shown strings.Builder
	for word := range strings.FieldsSeq(output) {
		blanks, rest, _ := strings.Cut(output, word)
		output = rest
		if slices.ContainsFunc(pieces(word), func(piece string) bool { return known[piece] }) {
			word = secret.Mask
		}
		shown.WriteString(blanks + word)
	}
	return shown.String() + output
}
