package secret

import (
	"strings"
	"unicode"
)

// isOrdinary reports whether a secret could as well be a name: it is short, or plain words such as postgres or my-app.
// Masking it in an ID or a path would garble those, and give it away.
func isOrdinary(text string) bool {
	const longestWords = 16
	return len(text) < wordLength || len(text) <= longestWords && strings.Trim(text[1:], "abcdefghijklmnopqrstuvwxyz._-") == "" && unicode.IsLetter(rune(text[0]))
}

const (
	alphanumerics = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	base64Digits  = alphanumerics + "+/=_-"
)

// hasSecretForm knows the credentials that show what they are, under whatever key they stand.
func hasSecretForm(word string) bool {
	const shortest = 20
	if len(word) < shortest {
		return false
	}
	isCephKey := len(word) == 40 && strings.HasPrefix(word, "AQ") && strings.HasSuffix(word, "==")
	isWebToken := strings.HasPrefix(word, "eyJ") && strings.Count(word, ".") == 2
	if isCephKey || isWebToken {
		return strings.Trim(word, base64Digits+".") == ""
	}
	// Tokens of GitHub, GitLab, Slack, Vault and age, and the hashes of crypt(3).
	for _, start := range []string{"ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "hvs.", "AGE-SECRET-KEY-", "$1$", "$5$", "$6$", "$y$", "$2a$", "$2b$", "$2y$", "$apr1$"} {
		if strings.HasPrefix(word, start) {
			return !strings.ContainsAny(word, " \n")
		}
	}
	return false
}

// LooksGenerated reports whether text is one word of letters and digits or of both cases, as a made password is.
func LooksGenerated(text string) bool {
	if len(text) < wordLength || strings.ContainsAny(text, " \n.:") || isLocation(text) {
		return false
	}
	hasUpper := strings.ContainsFunc(text[1:], unicode.IsUpper)
	hasLower := strings.ContainsFunc(text, unicode.IsLower)
	digits := len(text) - len(strings.Map(func(char rune) rune {
		if unicode.IsDigit(char) {
			return -1
		}
		return char
	}, text))
	return hasLower && (hasUpper || digits > 2)
}

// maskForms masks each word of a line that hasSecretForm.
func maskForms(line string) string {
	for word := range strings.FieldsFuncSeq(line, func(char rune) bool { return strings.ContainsRune(" \t\r\"',;:", char) }) {
		_, setting, _ := strings.Cut(word, "=")
		for _, candidate := range []string{strings.TrimLeft(word, "+-"), setting} {
			if hasSecretForm(candidate) {
				line = strings.Replace(line, candidate, Mask, 1)
			}
		}
	}
	return line
}

// inPath reports whether text[start:end] is part of a path or a file's name.
func inPath(text string, start, end int) bool {
	apart := func(char rune) bool {
		return !unicode.IsLetter(char) && !unicode.IsDigit(char) && !strings.ContainsRune("/._-", char)
	}
	first := strings.LastIndexFunc(text[:start], apart) + 1
	word := text[first : end+strings.IndexFunc(text[end:]+" ", apart)]
	// After the two slashes of a URL stands a login.
	return strings.Contains(text[first:start], "/") && !strings.HasPrefix(word, "//") || strings.HasSuffix(text[:first], "salt:")
}
