package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"gosalt/engine/project"

	"github.com/spf13/afero"
	"github.com/spf13/cobra"

	"gosalt/engine/report"
	"gosalt/internal/command/diff"
	"gosalt/internal/source/gitfs"
)

type diffCommand struct {
	offlineFlags
	sls                    []string
	verbose, exitCode, all bool
}

func newDiffCommand() *cobra.Command {
	d := &diffCommand{}
	command := &cobra.Command{
		Use:   "diff [OLD [NEW] | OLD..NEW | OLD...NEW]",
		Short: "Show what a change does to every node",
		Long: "Compare every node's pillar, states and files between two directories or git revisions.\n" +
			"OLD is by default HEAD, and NEW is the project on the disk. As in git, OLD...NEW starts at the\n" +
			"merge base. Nothing is checked out. The exit status is 1 only if NEW has an error that OLD has not.",
		Example: examples(
			"gosalt diff                                # your edits since the last commit",
			"gosalt diff main...HEAD --output markdown  # a pull request",
		),
		Args: takes(0, 2),
		RunE: d.run,
	}
	d.register(command, "text", "markdown", "json", "html")
	flags := command.Flags()
	flags.StringSliceVar(&d.sls, "sls", nil, "compare only the states of these `formulas` or SLS files, joined by commas")
	flags.BoolVarP(&d.verbose, "verbose", "v", false, "shorten no list of nodes and no difference")
	flags.BoolVar(&d.all, "all", false, "also simulate the nodes that the change cannot reach")
	flags.BoolVar(&d.exitCode, "exit-code", false, "exit with 3 if anything differs")
	return command
}

func (d *diffCommand) run(command *cobra.Command, words []string) error {
	pair, err := d.pairOf(command.Context(), words)
	if err != nil {
		return err
	}
	var sides [2]diff.Side
	for i, word := range pair {
		layout, name, err := d.locate(command, word)
		if err != nil {
			return err
		}
		if revision, ok := layout.Fs.(io.Closer); ok {
			defer revision.Close()
		}
		layout.TellCiphers = true
		project, err := project.Open(layout)
		if err != nil {
			return diff.Blame(name, err)
		}

		if _, err := project.OS(d.os); err != nil {
			return blameOS(err)
		}
		sides[i] = diff.Side{Name: name, Project: project}
	}
	fmt.Fprintln(command.ErrOrStderr(), report.Printable("Comparing "+sides[0].Name+" with "+sides[1].Name))
	progress, stop := progressBar(command.ErrOrStderr())
	found, err := diff.Compare(command.Context(), sides, diff.Scope{Nodes: d.node, SLS: d.sls, OS: d.os, All: d.all, Progress: progress})
	stop()
	if err == nil {
		err = d.write(command.OutOrStdout(), found)
	}
	switch {
	case err != nil:
		return err
	case found.Failed():
		printFaults(command.ErrOrStderr(), "", found.Faults)
		return exitFailed
	case d.exitCode && found.Affected > 0:
		return exitChanged
	}
	return nil
}

// pairOf returns the old and the new side. An empty one is the work tree.
func (d *diffCommand) pairOf(ctx context.Context, words []string) ([2]string, error) {
	switch len(words) {
	case 0:
		return [2]string{"HEAD", ""}, nil
	case 2:
		return [2]string(words), nil
	}
	old, updated, isRange := strings.Cut(words[0], "..")
	if !isRange || isVisible(words[0]) || slices.Contains(strings.Split(words[0], "/"), "..") {
		return [2]string{words[0], ""}, nil
	}
	updated, fromMergeBase := strings.CutPrefix(updated, ".")
	pair := [2]string{cmp.Or(old, "HEAD"), cmp.Or(updated, "HEAD")}
	var err error
	if fromMergeBase {
		pair[0], err = gitfs.MergeBase(ctx, cmp.Or(d.layout.Dir, "."), pair[0], pair[1])
	}
	return pair, err
}

// locate takes a word for a folder if that is a project, and otherwise for a revision.
func (d *diffCommand) locate(command *cobra.Command, word string) (layout project.Layout, name string, err error) {
	if err := d.prepare(false); err != nil {
		return layout, "", err
	}
	// A folder keeps a side that is no project from standing for Salt's configuration.
	layout = d.layout
	layout.Dir = cmp.Or(layout.Dir, ".")
	if word == "" {
		return layout, "the work tree", nil
	}
	isFolder, _ := afero.IsDir(layout.Fs, word)
	if !isFolder || !layout.IsProject(word) {
		revision, err := gitfs.Open(command.Context(), layout.Dir, word)
		if err == nil {
			layout.Fs = revision
			return layout, word, nil
		}
		if errors.Is(err, gitfs.ErrNoRevision) && !isFolder {
			return layout, "", fmt.Errorf("%s is neither a directory nor a git revision", word)
		} else if !isFolder {
			return layout, "", fmt.Errorf("%s is no directory, and cannot be read as a revision: %w", word, err)
		}
	}
	layout.Dir = word
	return layout, word, nil
}

func (d *diffCommand) write(out io.Writer, found *diff.Report) (err error) {
	layout := diff.Layout{Verbose: d.verbose, Colour: bool(paletteFor(out))}
	var text string
	switch d.output.chosen {
	case "json":
		text, err = report.JSON(found.Data())
	case "html":
		text, err = diff.HTML(found)
	case "markdown":
		text = layout.Markdown(found)
	default:
		text = layout.Text(found)
	}
	if err == nil {
		_, err = io.WriteString(out, text)
	}
	return err
}
