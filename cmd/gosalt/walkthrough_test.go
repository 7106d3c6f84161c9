package main

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pageStep is one thing that a page has its reader do: save a file, or type a command.
type pageStep struct {
	place         string
	path, content string
	command       string
	// shown is the command's output, where a line "..." stands for any lines. It is nil if the page shows none.
	shown []string
}

// readSteps takes every block of code of a page:
//
//   - A fenced block is the file whose path ends the sentence before it. One of "text" is the last command's output.
//   - An indented block has a command on each line or, if it starts with "$ ", commands with their output.
func readSteps(t *testing.T, page string) (steps []pageStep) {
	raw, err := os.ReadFile("../../" + page)
	require.NoError(t, err)
	text := string(raw)
	blocks := regexp.MustCompile("(?m)(?:`(\\S+)`:\n\n)?^```(\\w*)\n((?s:.*?))^```$|^\n((?:    .*\n\n?)+)")
	for _, at := range blocks.FindAllStringSubmatchIndex(text, -1) {
		part := func(n int) string { return text[max(at[2*n], 0):max(at[2*n+1], 0)] }
		place := fmt.Sprintf("%s:%d", page, strings.Count(text[:at[0]], "\n")+2)
		switch {
		case part(4) != "":
			steps = append(steps, commandsOf(place, part(4))...)
		case part(2) == "text":
			steps[len(steps)-1].shown = strings.Split(strings.TrimSpace(part(3)), "\n")
		default:
			require.NotEmpty(t, part(1), "%s: the block names no file", place)
			steps = append(steps, pageStep{place: place, path: part(1), content: part(3)})
		}
	}
	require.NotEmpty(t, steps)
	return steps
}

func commandsOf(place, block string) (steps []pageStep) {
	isSession := strings.HasPrefix(block, "    $ ")
	for line := range strings.SplitSeq(strings.TrimRight(block, "\n"), "\n") {
		line = strings.TrimPrefix(line, "    ")
		command, isCommand := strings.CutPrefix(line, "$ ")
		switch {
		case !isSession:
			steps = append(steps, pageStep{place: place, command: line})
		case isCommand:
			steps = append(steps, pageStep{place: place, command: command, shown: []string{}})
		default:
			last := &steps[len(steps)-1]
			last.shown = append(last.shown, line)
		}
	}
	return steps
}

// check compares what a command did with the page. It may fail only if the page shows an error.
func (s pageStep) check(t *testing.T, printed string, failed bool) {
	showsError := strings.Contains(strings.Join(s.shown, "\n"), ": error: ")
	require.Equal(t, showsError, failed, "%s: %s\n%s", s.place, s.command, printed)
	if s.shown == nil {
		return
	}
	var pattern strings.Builder
	for _, line := range s.shown {
		if strings.TrimSpace(line) == "..." {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(regexp.QuoteMeta(withoutDurations(line)) + `\n`)
		}
	}
	if !regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(withoutDurations(printed)) {
		t.Errorf("%s: %s prints\n%sand the page shows\n%s", s.place, s.command, cmp.Or(printed, "nothing\n"), strings.Join(s.shown, "\n"))
	}
}

func withoutDurations(text string) string {
	return regexp.MustCompile(`(?m), in [0-9.mµ]+s$`).ReplaceAllString(text, "")
}

func TestCommandsOf(t *testing.T) {
	assert.Equal(t, []pageStep{{command: "a"}, {command: "b"}}, commandsOf("", "    a\n    b\n\n"))
	assert.Equal(t, []pageStep{{command: "a", shown: []string{}}, {command: "b", shown: []string{"  c", "", "d"}}},
		commandsOf("", "    $ a\n    $ b\n      c\n\n    d\n"))
}
