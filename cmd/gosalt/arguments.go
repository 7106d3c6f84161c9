package main

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// takes accepts from least to most arguments, and otherwise shows the command's usage line.
func takes(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, words []string) error {
		switch {
		case len(words) < least:
			return fmt.Errorf("an argument is missing: %s", command.UseLine())
		case len(words) > most:
			return fmt.Errorf("the argument %q is one too many: %s", words[most], command.UseLine())
		}
		return nil
	}
}

// takesSLS refuses the words that other programs take in this place: Salt's keywords, and the paths of files.
func takesSLS(_ *cobra.Command, words []string) error {
	for _, word := range words {
		switch keyword, _, assigns := strings.Cut(word, "="); {
		case assigns && slices.Contains([]string{"test", "pillar", "saltenv", "pillarenv", "exclude", "queue", "mock", "concurrent"}, keyword):
			return fmt.Errorf("%s= is no SLS; test=True is --test, pillar= is --set or --pillar-file, and gosalt call takes Salt's own arguments", keyword)
		case path.Clean(word) == ".", strings.HasPrefix(word, ".."), strings.Contains(word, "/") && path.Ext(word) == ".sls":
			return fmt.Errorf("%s is a path; name an SLS as Salt does, such as nginx.site, and choose the project with -C", word)
		}
	}
	return nil
}
