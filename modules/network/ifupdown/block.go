package ifupdown

import (
	"slices"
	"strings"

	"gosalt/modules/kit/sysconf"
)

// block is a stanza, a line such as "auto eth0", or a run of comments, which has no words.
type block struct {
	words   []string
	options []Option
	text    string
}

func (b block) keyword() string {
	if len(b.words) == 0 {
		return ""
	}
	return b.words[0]
}

func (b block) defines(name string) bool {
	return b.keyword() == "iface" && len(b.words) > 1 && b.words[1] == name
}

func (b block) isAuto() bool    { return b.keyword() == "auto" || b.keyword() == "allow-auto" }
func (b block) isHotplug() bool { return b.keyword() == "allow-hotplug" }

func (b block) starts(name string) bool {
	return (b.isAuto() || b.isHotplug()) && slices.Contains(b.words[1:], name)
}

func opensBlock(word string) bool {
	switch word {
	case "iface", "mapping", "auto", "rename", "source", "source-directory", "no-auto-down", "no-scripts":
		return true
	}
	return strings.HasPrefix(word, "allow-")
}

// parse keeps every byte. Indentation means nothing to ifupdown, and comments after a stanza are not part of it.
func parse(text string) (blocks []block) {
	comments := ""
	for _, whole := range joinedLines(text) {
		line := strings.TrimSpace(strings.NewReplacer("\\\r\n", "", "\\\n", "").Replace(whole))
		word, rest := sysconf.CutWord(line)
		switch {
		case line == "" || line[0] == '#':
			comments += whole
			continue
		case opensBlock(word) || len(blocks) == 0:
			blocks = append(blocks, block{text: comments}, block{words: strings.Fields(line), text: whole})
		default:
			last := &blocks[len(blocks)-1]
			last.options = append(last.options, Option{word, rest})
			last.text += comments + whole
		}
		comments = ""
	}
	return append(blocks, block{text: comments})
}

// joinedLines keeps a line that ends in a backslash together with the next.
func joinedLines(text string) (lines []string) {
	continued := false
	for line := range strings.Lines(text) {
		if continued {
			lines[len(lines)-1] += line
		} else {
			lines = append(lines, line)
		}
		isComment := !continued && strings.HasPrefix(strings.TrimSpace(line), "#")
		continued = !isComment && strings.HasSuffix(strings.TrimRight(line, "\r\n"), `\`)
	}
	return lines
}

func render(blocks []block) string {
	var text strings.Builder
	for _, b := range blocks {
		if b.text != "" && text.Len() > 0 && !strings.HasSuffix(text.String(), "\n") {
			text.WriteByte('\n')
		}
		text.WriteString(b.text)
	}
	return text.String()
}
