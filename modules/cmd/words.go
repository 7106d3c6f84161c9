package cmd

import (
	"strings"

	"mvdan.cc/sh/v3/shell"
)

// Split splits a line into words.
func Split(line string) ([]string, error) {
	return shell.Fields(line, func(name string) string {
		if name == "IFS" {
			return " \t\n"
		}
		return "$" + name
	})
}

// Quote makes text one word for a shell.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'"'"'`) + "'" }
