package main

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHelp(t *testing.T) {
	checkHelp(t, newRootCommand())
}

// checkHelp holds a command, and those below it, to a narrow help whose examples parse.
func checkHelp(t *testing.T, command *cobra.Command) {
	path := command.CommandPath()
	var printed strings.Builder
	require.Zero(t, run(t.Context(), append(strings.Fields(path), "--help"), &printed, &printed), path)
	for line := range strings.SplitSeq(printed.String(), "\n") {
		assert.LessOrEqual(t, utf8.RuneCountInString(line), helpWidth, "%s: %s", path, line)
	}

	_, shown, _ := strings.Cut(printed.String(), "\nExamples:\n")
	shown, _, _ = strings.Cut(shown, "\n\n")
	assert.Contains(t, shown, path, "%s has no example of itself", path)
	reader := &docReader{t: t}
	for line := range strings.Lines(shown) {
		reader.follow(docLine{place: path}, line)
	}

	for _, below := range command.Commands() {
		checkHelp(t, below)
	}
}

func TestHelpGroupsEveryCommand(t *testing.T) {
	var printed strings.Builder
	require.Zero(t, run(t.Context(), []string{"gosalt", "--help"}, &printed, &printed))
	assert.Regexp(t, `(?s)For operators:\n  apply .*For authors.*\n  explain .*For CI:.*\n  validate `, printed.String())
	assert.NotContains(t, printed.String(), "\nCommands:")
}
