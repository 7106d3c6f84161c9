package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Show the version, and the commit that it was built from",
		Example: examples("gosalt version"),
		Args:    takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(command.OutOrStdout(), "gosalt version", command.Root().Version)
			return err
		},
	}
}

// version is what Go has stamped: the tag or a pseudo-version, with +dirty if the checkout had changes.
func version() string {
	release, commit := "(devel)", "unknown"
	if build, ok := debug.ReadBuildInfo(); ok {
		release = build.Main.Version
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				commit = setting.Value
			}
		}
	}
	return fmt.Sprintf("%s, commit %s, %s %s/%s", release, commit, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
