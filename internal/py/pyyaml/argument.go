package pyyaml

import (
	"strings"
	"unicode"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// Argument types a word of a command line as Salt does: as YAML, unless that would lose some of it.
func Argument(text string) value.Value {
	asText := value.Str(text)
	trimmed := strings.TrimSpace(text)
	switch {
	case text == "None":
		return value.None
	case trimmed == "", trimmed == "---", trimmed == "...", text == "|", text == "!",
		strings.ContainsAny(text, "\t\r\n"),
		strings.Contains(text, "_") && madeOf(trimmed, digits+"_"):
		return asText
	}
	loaded, err := Load(&diag.Source{Text: text}, Salt)
	if err != nil {
		return asText
	}
	hasComment := strings.Contains(text, "#")
	var lossless bool
	switch loaded.(type) {
	case value.Str, value.NoneType:
		lossless = !hasComment
	case *value.Dict:
		lossless = hasComment || text[0] == '{'
	case *value.List:
		lossless = hasComment || text[0] == '['
	case value.Bool, value.Int, value.BigInt, value.Float:
		lossless = true
	}
	if lossless {
		return loaded
	}
	return asText
}

// SplitArguments sorts the words of salt-call into positional ones and key=value, and types them.
func SplitArguments(words []string) value.Args {
	args := value.Args{Keywords: value.NewDict()}
	for _, word := range words {
		if name, text, ok := CutKeyword(word); ok {
			args.Keywords.With(name, Argument(text))
		} else {
			args.Positional = append(args.Positional, Argument(word))
		}
	}
	return args
}

// CutKeyword splits a word that Salt takes for key=value. A comparison such as a==b is not one,
// nor is a word of several lines.
func CutKeyword(word string) (name, text string, ok bool) {
	name, text, ok = strings.Cut(strings.TrimSuffix(word, "\n"), "=")
	if !ok || name == "" || strings.HasPrefix(text, "=") || strings.Contains(text, "\n") {
		return "", "", false
	}
	for i, char := range name {
		if !unicode.IsLetter(char) && char != '_' && (i == 0 || !unicode.IsDigit(char) && char != '.' && char != '-') {
			return "", "", false
		}
	}
	return name, text, true
}
