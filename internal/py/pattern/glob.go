package pattern

import (
	"strings"
	"unicode/utf8"
)

// IsGlob reports whether text has a character that Glob treats specially.
func IsGlob(text string) bool { return strings.ContainsAny(text, "*?[") }

// Glob is fnmatch.fnmatchcase: * and ? also match a slash, [!a-z] negates, and a backslash is text.
func Glob(glob, text string) bool {
	// Only the latest * ever needs to take more, so one place to resume is enough.
	var resumeGlob, resumeText string
	starred := false
	for text != "" {
		if rest, ok := strings.CutPrefix(glob, "*"); ok {
			glob, resumeGlob, resumeText, starred = rest, rest, text, true
			continue
		}
		char, size := utf8.DecodeRuneInString(text)
		if rest, ok := matchOne(glob, char); ok {
			glob, text = rest, text[size:]
			continue
		}
		if !starred {
			return false
		}
		_, size = utf8.DecodeRuneInString(resumeText)
		resumeText = resumeText[size:]
		glob, text = resumeGlob, resumeText
	}
	return strings.TrimLeft(glob, "*") == ""
}

// matchOne matches char against the first element of glob, and returns the other elements.
func matchOne(glob string, char rune) (rest string, ok bool) {
	first, size := utf8.DecodeRuneInString(glob)
	if first == '[' {
		// A ] that comes first is a member, and a [ without an end is text.
		if body, negated := strings.CutPrefix(glob[1:], "!"); body != "" {
			if end := strings.IndexByte(body[1:], ']') + 1; end > 0 {
				return body[end+1:], inSet(body[:end], char) != negated
			}
		}
	}
	return glob[size:], size > 0 && (first == '?' || first == char)
}

func inSet(set string, char rune) bool {
	for in := (reader{set}); in.rest != ""; {
		low := in.next()
		high := low
		if len(in.rest) > 1 && in.accept("-") {
			high = in.next()
		}
		if low <= char && char <= high {
			return true
		}
	}
	return false
}

// GlobOrRegexp reports whether text matches expression as a glob or, in full, as a regular
// expression. Salt reads its lists of allowed and forbidden names so.
func GlobOrRegexp(expression, text string) (bool, error) {
	if Glob(expression, text) {
		return true, nil
	}
	re, invalid := Compile(`\A`+expression+`\Z`, 0)
	if invalid != nil {
		return false, nil
	}
	match, err := re.Match(text)
	return match != nil, err
}
