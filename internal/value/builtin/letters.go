package builtin

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

func caseConversion(name string) func(string) string {
	switch name {
	case "lower":
		return Lower
	case "upper":
		return Upper
	case "capitalize":
		return capitalize
	case "title":
		return title
	case "swapcase":
		return swapCase
	case "casefold":
		return func(text string) string { return cases.Fold().String(text) }
	}
	return nil
}

func predicate(name string) func(string) bool {
	switch name {
	case "isdigit":
		return func(text string) bool { return consistsOf(text, isDigit) }
	case "isdecimal":
		return func(text string) bool { return consistsOf(text, unicode.IsDigit) }
	case "isnumeric":
		return func(text string) bool { return consistsOf(text, unicode.IsNumber) }
	case "isalpha":
		return func(text string) bool { return consistsOf(text, unicode.IsLetter) }
	case "isalnum":
		return func(text string) bool { return consistsOf(text, IsAlphanumeric) }
	case "isspace":
		return func(text string) bool { return consistsOf(text, IsSpace) }
	case "isprintable":
		return func(text string) bool { return text == "" || consistsOf(text, unicode.IsPrint) }
	case "islower":
		return func(text string) bool { return hasOnlyCase(text, isLower) }
	case "isupper":
		return func(text string) bool { return hasOnlyCase(text, isUpper) }
	case "isascii":
		return isASCII
	case "istitle":
		return isTitle
	case "isidentifier":
		return isIdentifier
	}
	return nil
}

// Lower is Python's str.lower().
func Lower(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	return cases.Lower(language.Und).String(text)
}

// Upper is Python's str.upper(), where one letter may become two.
func Upper(text string) string {
	if isASCII(text) {
		return strings.ToUpper(text)
	}
	return cases.Upper(language.Und).String(text)
}

func capitalize(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	// The rest is lowered along with the first letter, as a sigma's form depends on what precedes it.
	first, rest := text[:size], Lower(text)[len(Lower(text[:size])):]
	if isASCII(first) {
		return strings.ToUpper(first) + rest
	}
	return cases.Title(language.Und).String(first) + rest
}

func title(text string) string {
	var out strings.Builder
	for run := range Runs(text, isCased) {
		out.WriteString(capitalize(run))
	}
	return out.String()
}

// Runs yields text in pieces, cut wherever the answer of class changes.
func Runs(text string, class func(rune) bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, previous := 0, false
		for i, char := range text {
			if current := class(char); current != previous {
				if i > 0 && !yield(text[start:i]) {
					return
				}
				start, previous = i, current
			}
		}
		if text != "" {
			yield(text[start:])
		}
	}
}

func swapCase(text string) string {
	var out strings.Builder
	for _, char := range text {
		switch {
		case isUpper(char):
			out.WriteString(Lower(string(char)))
		case isLower(char):
			out.WriteString(Upper(string(char)))
		default:
			out.WriteRune(char)
		}
	}
	return out.String()
}

// IsSpace is Python's idea of white space, which includes the separators 0x1c to 0x1f.
func IsSpace(char rune) bool { return unicode.IsSpace(char) || char >= 0x1c && char <= 0x1f }

// IsAlphanumeric is Python's isalnum() of one character.
func IsAlphanumeric(char rune) bool { return unicode.IsLetter(char) || unicode.IsNumber(char) }

func isDigit(char rune) bool {
	return unicode.IsDigit(char) || strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉①②③④⑤⑥⑦⑧⑨", char)
}

func isLower(char rune) bool { return unicode.In(char, unicode.Ll, unicode.Other_Lowercase) }

func isUpper(char rune) bool { return unicode.In(char, unicode.Lu, unicode.Other_Uppercase) }

func isCased(char rune) bool { return isLower(char) || isUpper(char) || unicode.IsTitle(char) }

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(char rune) bool { return char > unicode.MaxASCII })
}

func consistsOf(text string, allowed func(rune) bool) bool {
	return text != "" && strings.TrimLeftFunc(text, allowed) == ""
}

func hasOnlyCase(text string, inCase func(rune) bool) bool {
	return strings.ContainsFunc(text, inCase) &&
		consistsOf(text, func(char rune) bool { return inCase(char) || !isCased(char) })
}

func isTitle(text string) bool {
	inWord := false
	for _, char := range text {
		if isCased(char) && isLower(char) != inWord {
			return false
		}
		inWord = isCased(char)
	}
	return strings.ContainsFunc(text, isCased)
}

func isIdentifier(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return (first == '_' || unicode.In(first, unicode.L, unicode.Nl)) && consistsOf(text, func(char rune) bool {
		return unicode.In(char, unicode.L, unicode.Nl, unicode.Nd, unicode.Mn, unicode.Mc, unicode.Pc)
	})
}
