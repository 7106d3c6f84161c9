// Package shellwords splits and quotes command lines as Python's shlex does.
package shellwords

import (
	"errors"
	"strings"
)

// The faults of a command line.
var (
	ErrOpenQuote      = errors.New("a quotation is never closed")
	ErrFinalBackslash = errors.New("there is no character after the last backslash")
)

// Split is shlex.split: it knows quotes and backslashes, but no comments, operators or variables.
func Split(line string) ([]string, error) {
	var words []string
	var word []byte
	var quote byte
	inWord := false
	for i := 0; i < len(line); i++ {
		switch char := line[i]; {
		case quote == 0 && strings.IndexByte(" \t\r\n", char) >= 0:
			if inWord {
				words = append(words, string(word))
			}
			word, inWord = word[:0], false
			continue
		case quote == 0 && (char == '\'' || char == '"'):
			quote = char
		case quote != 0 && char == quote:
			quote = 0
		case char == '\\' && quote != '\'':
			i++
			if i == len(line) {
				return nil, ErrFinalBackslash
			}
			if quote != 0 && line[i] != '\\' && line[i] != quote {
				word = append(word, '\\')
			}
			word = append(word, line[i])
		default:
			word = append(word, char)
		}
		inWord = true
	}
	if quote != 0 {
		return nil, ErrOpenQuote
	}
	if inWord {
		words = append(words, string(word))
	}
	return words, nil
}

// Quote is shlex.quote: a POSIX shell reads the result as the one word given.
func Quote(word string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-"
	if word != "" && strings.TrimLeft(word, safe) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
}

// Join is shlex.join: the words, quoted, with spaces between.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}
