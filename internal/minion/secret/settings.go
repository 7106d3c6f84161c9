package secret

import (
	"iter"
	"strings"

	"gosalt/internal/value"
)

const blanks = " \t\r\n"

// settingValues yields the start and end of each value that text gives to a secret's name, as a query, a connection
// string, an option or a header does. Prose has the form `token: expired` too, so that counts only in data.
func settingValues(text string, isData bool) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for at := 1; at < len(text); at++ {
			if text[at] != '=' && text[at] != ':' && text[at] != ' ' {
				continue
			}
			start, end := settingValue(text, at, isData)
			if start == end {
				continue
			}
			if isWorthHiding(text[start:end]) && !yield(start, end) {
				return
			}
			at = end - 1
		}
	}
}

// settingValue returns the place of the secret that follows the separator text[at], or an empty one.
func settingValue(text string, at int, isData bool) (start, end int) {
	head := text[:at]
	if text[at] != ' ' {
		head = strings.TrimRight(head, " \t\"'")
	}
	lead := strings.TrimRightFunc(head, isNameChar)
	name := head[len(lead):]
	isScheme := text[at] == ' ' && (name == "Bearer" || name != "" && isAuthorization(strings.TrimRight(lead, " \"':=")))
	isSetting := text[at] != ' ' || strings.HasPrefix(name, "--")
	if !isScheme && (!isSetting || strings.HasSuffix(lead, "/") || !IsSecretKey(name)) {
		return 0, 0
	}
	start = len(text) - len(strings.TrimLeft(text[at+1:], " \t"))
	isSpaced := start > at+1 || len(head) < at
	if text[at] == '=' && !isSpaced {
		start, end = word(text, start)
		if name == "PWD" && strings.HasPrefix(text[start:], "/") {
			return 0, 0
		}
		return start, end
	}
	indent := strings.TrimRight(lead, " \t")
	if isData && isSpaced && text[at] != ' ' && (indent == "" || strings.ContainsAny(indent[len(indent)-1:], "\n\"'")) {
		if indent != "" && !strings.HasSuffix(indent, "\n") {
			return word(text, start)
		}
		line, _, _ := strings.Cut(text[start:], "\n")
		return start, start + len(line)
	}
	start, end = word(text, start)
	if isScheme && !isOrdinary(text[start:end]) || LooksGenerated(text[start:end]) {
		return start, end
	}
	return 0, 0
}

func isNameChar(char rune) bool {
	return 'a' <= char && char <= 'z' || 'A' <= char && char <= 'Z' || '0' <= char && char <= '9' || char == '_' || char == '-' || char == '.'
}

func isAuthorization(name string) bool {
	const header = "authorization"
	return strings.EqualFold(name[max(len(name)-len(header), 0):], header)
}

// word returns the place of the value at start: what its quotes hold, or all up to a blank or the next setting.
func word(text string, start int) (first, end int) {
	rest := text[start:]
	if strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'") {
		if length := strings.IndexAny(rest[1:], rest[:1]+"\n"); length >= 0 {
			return start + 1, start + 1 + length
		}
	}
	for end = 0; end < len(rest) && strings.IndexByte(blanks, rest[end]) < 0; end++ {
		if rest[end] != '&' && rest[end] != ';' {
			continue
		}
		if after := strings.TrimLeftFunc(rest[end+1:], isNameChar); strings.HasPrefix(after, "=") {
			break
		}
	}
	return start, start + len(strings.TrimRight(rest[:end], `"',;:`))
}

// isWorthHiding is false for a switch, a path, a variable, a pattern or a comparison.
func isWorthHiding(setting string) bool {
	isVariable := setting[0] == '$' && strings.Trim(setting[1:], "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
	return len(setting) >= minLength && setting[0] != '=' && !isVariable && strings.ContainsAny(setting, alphanumerics) &&
		isLiteral(setting) && !isLocation(setting)
}

func maskSettingValues(text string, isData bool) string {
	var masked strings.Builder
	copied := 0
	for start, end := range settingValues(text, isData) {
		masked.WriteString(text[copied:start] + Mask)
		copied = end
	}
	if copied == 0 {
		return text
	}
	return masked.String() + text[copied:]
}

// nameOf returns what an entry of a mapping is called: its key or, in {name: DB_PASSWORD, value: x}, that name.
func nameOf(key value.Value, mapping *value.Dict) string {
	if key == value.Str("value") {
		for _, field := range []string{"name", "key"} {
			name, _ := mapping.Field(field).(value.Str)
			if !strings.Contains(string(name), "/") && IsSecretKey(string(name)) {
				return string(name)
			}
		}
	}
	return value.Text(key)
}
