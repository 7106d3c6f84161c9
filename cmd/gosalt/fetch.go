package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"gosalt/engine/project"
)

func newFetchCommand() *cobra.Command {
	var flags projectFlags
	command := &cobra.Command{
		Use:   "fetch",
		Short: "Fetch gitfs_remotes and git pillars, for the offline commands",
		Long: "Update the cache of the project's git remotes, and print their commits.\n" +
			"A real run does this by itself.",
		Example: examples("gosalt fetch && gosalt validate"),
		Args:    takes(0, 0),
	}
	flags.registerDirectory(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		site, err := flags.open(command, false)
		if err != nil {
			return err
		}
		if len(site.Commits()) == 0 {
			fmt.Fprintln(command.ErrOrStderr(), "The settings use no git remote.")
		}
		for _, line := range site.Commits() {
			fmt.Fprintln(command.OutOrStdout(), line)
		}
		return nil
	}
	return command
}

// tellCommits names the commits of the git remotes, if a function has applied states from them.
func tellCommits(site *project.Project, function string, stderr io.Writer) {
	if !strings.HasPrefix(function, "state.") {
		return
	}
	for _, line := range site.Commits() {
		fmt.Fprintln(stderr, "From", line)
	}
}
