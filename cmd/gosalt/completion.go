package main

import (
	"context"
	"slices"
	"strings"

	"gosalt/engine/project"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"gosalt/engine/report"
	"gosalt/engine/sim"
	"gosalt/internal/value"
)

// sampledNodes bounds the pillars that one press of Tab resolves.
const sampledNodes = 20

// addCompletions teaches a command and those below it their arguments, by the names in their usage lines.
func addCompletions(command *cobra.Command) {
	switch {
	case strings.Contains(command.Use, "SLS"):
		command.ValidArgsFunction = offering(slsNames)
	case strings.Contains(command.Use, "KEY"):
		command.ValidArgsFunction = offering(pillarKeys)
	}
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if complete := flagCompletion(flag); complete != nil {
			// It fails only for a flag that is unknown or has a function.
			_ = command.RegisterFlagCompletionFunc(flag.Name, complete)
		}
	})
	for _, below := range command.Commands() {
		addCompletions(below)
	}
}

func flagCompletion(flag *pflag.Flag) cobra.CompletionFunc {
	if fixed, ok := flag.Value.(*choice); ok {
		return cobra.FixedCompletions(fixed.choices, cobra.ShellCompDirectiveNoFileComp)
	}
	switch flag.Name {
	case "node", "on", "host":
		return offering(func(_ context.Context, project *project.Project, _, _ string) []string { return project.Names() })
	case "set":
		return offering(func(ctx context.Context, project *project.Project, glob, typed string) []string {
			keys := pillarKeys(ctx, project, glob, typed)
			for i, key := range keys {
				if !strings.HasSuffix(key, ":") {
					keys[i] += "="
				}
			}
			return keys
		})
	}
	return nil
}

// offering completes from the project that the flags so far choose. candidates gets --node and the word
// at hand. A project with faults offers what it can, and prints nothing.
func offering(candidates func(ctx context.Context, project *project.Project, glob, typed string) []string) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		directive, flags := cobra.ShellCompDirectiveNoFileComp, flagsSoFar(command.Flags())
		project, err := flags.open(command, true)
		if err != nil {
			return nil, directive
		}

		words := slices.DeleteFunc(candidates(command.Context(), project, flags.node, typed), func(word string) bool {
			return !strings.HasPrefix(word, typed) || strings.ContainsAny(word, "\t\n") || report.Printable(word) != word
		})
		if slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(word, ":") || strings.HasSuffix(word, "=") }) {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		slices.Sort(words)
		return slices.Compact(words), directive
	}
}

// flagsSoFar leaves empty what a command has no flag for.
func flagsSoFar(given *pflag.FlagSet) *projectFlags {
	flags := projectFlags{quiet: true, layout: project.Layout{Offline: true}}
	flags.layout.Allow, _ = given.GetStringArray("allow")
	flags.node, _ = given.GetString("node")
	flags.layout.Dir, _ = given.GetString("directory")
	flags.layout.Inventory, _ = given.GetString("inventory")
	flags.layout.Formulas, _ = given.GetStringArray("formulas")
	flags.layout.PillarFiles, _ = given.GetStringArray("pillar-file")
	return &flags
}

func slsNames(_ context.Context, project *project.Project, _, _ string) []string {
	var all []string
	for _, env := range project.Files.Envs() {
		names, _ := project.Files.SLSNames(env)
		all = append(all, names...)
	}
	return all
}

// pillarKeys returns the keys of the mapping that typed has reached. One that holds a mapping ends in a colon.
func pillarKeys(ctx context.Context, project *project.Project, glob, typed string) []string {
	parent := typed[:strings.LastIndex(typed, ":")+1]
	names, _ := project.SelectAll(glob)
	var keys []string
	for group := range slices.Chunk(names, len(names)/sampledNodes+1) {
		subject := sim.StartRendering(ctx, project, group[0], "")
		if subject.Pillar == nil {
			continue
		}
		entry, _ := subject.Entry(strings.TrimSuffix(parent, ":"))
		mapping, _ := entry.Value.(*value.Dict)
		for key, item := range mapping.All() {
			name := value.Text(key)
			if inner, ok := item.(*value.Dict); ok && inner.Len() > 0 {
				name += ":"
			}
			// A table of tokens has secrets for keys.
			if subject.Secrets.Text(name) == name {
				keys = append(keys, parent+name)
			}
		}
	}
	return keys
}
