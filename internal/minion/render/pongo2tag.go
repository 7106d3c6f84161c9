package render

import (
	"slices"
	"strings"
)

// stockTag is a tag of pongo2's, from its opening to its closing.
type stockTag struct {
	// blanks holds what stands before each of words.
	words, blanks []string
	// counted marks the words that end an operand which the meter is to see.
	counted map[int]bool
}

// word is empty outside the tag.
func (t *stockTag) word(i int) string {
	if i < 0 || i >= len(t.words) {
		return ""
	}
	return t.words[i]
}

// name is empty for a tag that prints an expression.
func (t *stockTag) name() string {
	if strings.HasPrefix(t.words[0], "{{") {
		return ""
	}
	return t.word(1)
}

func (t *stockTag) String() string {
	var text strings.Builder
	for i, word := range t.words {
		text.WriteString(t.blanks[i] + word)
		if t.counted[i] {
			text.WriteString("|" + ownPrefix + "spend:" + ownPrefix + "meter")
		}
	}
	return text.String()
}

// meter marks what is printed, added or filtered, since only that can grow.
func (t *stockTag) meter() {
	t.counted = map[int]bool{}
	last := len(t.words) - 2
	switch t.name() {
	case "":
		t.countBack(last)
	case "firstof", "cycle":
		for i := 2; i <= last && t.words[i] != "as"; i++ {
			i = t.countFrom(i)
		}
	case "filter":
		t.bound(2)
		t.countBack(last)
	}
	for i, word := range t.words {
		if word == "+" || word == "|" {
			t.countBack(i - 1)
			t.countFrom(i + 1)
		}
		if word == "|" {
			t.bound(i + 1)
		}
	}
}

// bound swaps a filter for its counterpart that checks the parameter.
func (t *stockTag) bound(i int) {
	if isWidening(t.word(i)) {
		t.words[i] = ownPrefix + t.words[i]
	}
}

// countBack marks the operand that ends at a word. Brackets that only group take no filter, so there it
// marks the last operand inside.
func (t *stockTag) countBack(end int) {
	for t.word(end) == ")" && !t.endsOperand(t.partner(end, -1)-1) {
		end--
	}
	if t.endsOperand(end) {
		t.counted[end] = true
	}
}

// countFrom marks the operand that starts at a word, and returns its end.
func (t *stockTag) countFrom(start int) int {
	end := start
	if t.word(start) == "(" {
		end = t.partner(start, 1)
		t.countBack(end)
		return end
	}
	for t.endsOperand(end) {
		switch t.word(end + 1) {
		case ".", "|", ":":
			end += 2
		case "(", "[":
			end = t.partner(end+1, 1)
		default:
			t.counted[end] = true
			return end
		}
	}
	return end
}

// partner returns the other bracket of a pair, in a direction, or a place outside the tag.
func (t *stockTag) partner(i, direction int) int {
	for depth := 0; t.word(i) != ""; i += direction {
		switch t.words[i] {
		case "(", "[":
			depth++
		case ")", "]":
			depth--
		}
		if depth == 0 {
			break
		}
	}
	return i
}

func (t *stockTag) endsOperand(i int) bool {
	word := t.word(i)
	isTagName := i == 1 && t.name() != ""
	if word == "" || isTagName || slices.Contains([]string{"in", "and", "or", "not", "as", "export"}, word) {
		return false
	}
	const starts = `)]"'_0123456789abcdefghijklmnopqrstuvwxyz`
	return strings.Contains(starts, strings.ToLower(word[:1]))
}
