package pyyaml

import (
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// checkSize refuses too many values before yaml.v3 spends 260 bytes on each, which it cannot be told to stop.
func checkSize(src *diag.Source) error {
	if len(src.Text) <= value.MaxValues || mostValues(src.Text) <= value.MaxValues {
		return nil
	}
	var count census
	number := 0
	for line := range strings.Lines(src.Text) {
		number++
		count.addLine(strings.TrimRight(line, " \t\r\n"))
		if count.values > value.MaxValues {
			return diag.At(src.At(number), value.ErrTooMany)
		}
	}
	return nil
}

// mostValues is a quick bound on a census, which counts a colon at most twice and the other marks once.
func mostValues(text string) (count int) {
	for _, mark := range []string{":", ":", ",", "-", "?", "[", "{"} {
		count += strings.Count(text, mark)
	}
	return count
}

// census estimates the values of a document from its punctuation, leaving out that of texts and comments.
type census struct {
	values, brackets int
	quote            byte
	// inWord is set inside a plain scalar, where a quote or a bracket opens nothing.
	inWord bool
	// blockMargin is the least indent of the block scalar that is being read, or 0. Its first line settles it.
	blockMargin int
	settled     bool
}

func (c *census) addLine(line string) {
	indent := len(line) - len(strings.TrimLeft(line, " "))
	if line == "" {
		return
	}
	if c.blockMargin > 0 && indent >= c.blockMargin {
		if !c.settled {
			c.blockMargin, c.settled = indent, true
		}
		return
	}
	c.blockMargin, c.inWord = 0, false
	for i := indent; i < len(line) && c.values <= value.MaxValues; i++ {
		switch char := line[i]; {
		case c.quote == '"' && char == '\\', c.quote == '\'' && strings.HasPrefix(line[i:], "''"):
			i++
		case c.quote != 0:
			if char == c.quote {
				c.quote = 0
			}
		case char == '#' && (i == 0 || line[i-1] == ' '):
			return
		case !c.inWord && c.brackets == 0 && (char == '|' || char == '>'):
			c.blockMargin, c.settled = indent+1, false
			return
		case !c.inWord && (char == '&' || char == '!'):
			for i+1 < len(line) && strings.IndexByte(" ,]}", line[i+1]) < 0 {
				i++
			}
		default:
			c.addChar(char, i+1 == len(line) || line[i+1] == ' ')
		}
	}
}

func (c *census) addChar(char byte, beforeBlank bool) {
	switch {
	case char == ' ', char == '\t':
	case char == ':' && (beforeBlank || c.brackets > 0 && !c.inWord):
		// In brackets, the comma before the key has counted one of the two.
		c.values, c.inWord = c.values+2-min(c.brackets, 1), false
	case char == ',' && c.brackets > 0, (char == '-' || char == '?') && beforeBlank && !c.inWord:
		c.values, c.inWord = c.values+1, false
	case (char == '[' || char == '{') && !c.inWord:
		c.values, c.brackets = c.values+1, c.brackets+1
	case (char == ']' || char == '}') && c.brackets > 0:
		c.brackets, c.inWord = c.brackets-1, false
	case (char == '"' || char == '\'') && !c.inWord:
		c.quote = char
	default:
		c.inWord = true
	}
}
