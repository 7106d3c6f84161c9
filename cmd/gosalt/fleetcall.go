package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"gosalt/engine/project"

	"github.com/spf13/afero"

	"gosalt/engine/report"
	"gosalt/internal/command/fleet"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// callOnFleet is call --on. The outputters for people give one summary; the others print each node's
// answer under its name, with faults on standard error.
func (c *saltCall) callOnFleet(ctx context.Context, words []string, stdout, stderr io.Writer) error {
	start := time.Now()
	project, err := c.openFleetProject(stderr)
	if err == nil {
		err = c.chooseOutputter(project.Config.Opts, words[0], stdout)
	}
	if err != nil {
		return err
	}
	var summary fleet.Summary
	var text strings.Builder
	failed, forPeople := false, slices.Contains([]string{"nested", "highstate"}, c.outputter.Name)
	watcher := &fleetWatcher{stderr: stderr, take: func(result *fleet.Result) error {
		answer, err := c.formatAnswer(result, forPeople)
		if result.Err == nil {
			result.Err = err
		}
		failed = failed || result.Status() != fleet.OK
		if forPeople {
			summary.Add(result, answer)
			return nil
		}
		if diagnostics := result.Diagnostics(); len(diagnostics) > 0 || result.Retcode != 0 {
			fmt.Fprint(stderr, fleet.Section(fleet.Label(result.Node)+": "+summary.Verdict(result), diagnostics...))
		}
		if c.outFile != "" {
			text.WriteString(answer)
			return nil
		}
		return c.write(answer, stdout)
	}}
	request := fleet.Request{Function: words[0], Arguments: pyyaml.SplitArguments(words[1:])}
	err = c.fleet.rollOut(ctx, project, request, watcher)
	tellCommits(project, request.Function, stderr)
	if err == nil && forPeople {
		err = summary.Write(&text, time.Since(start))
	}
	if err == nil {
		err = c.write(text.String(), stdout)
	}
	if err == nil && failed {
		return exitFailed
	}
	return err
}

// openFleetProject prefers the project of the current folder, unless the flags speak of Salt's own layout.
func (c *saltCall) openFleetProject(stderr io.Writer) (_ *project.Project, err error) {
	if c.id != "" {
		return nil, errors.New("--on cannot go with --id")
	}
	if c.fleet.options.LogLevel, err = parseLogLevel(c.logLevel); err != nil {
		return nil, err
	}
	fsys := afero.NewOsFs()
	layout := project.Layout{Fs: fsys, Dir: c.directory}
	layout.Options = c.projectOptions(stderr, c.fleet.options.LogLevel)
	switch {
	case slices.ContainsFunc([]string{"file-root", "pillar-root", "module-dirs"}, c.flags.Changed):
	case !c.flags.Changed("config-dir") && (c.directory != "" || layout.IsProject(".")):
		return project.Open(layout)
	case layout.IsMaster(c.configDir):
		return project.OpenMaster(fsys, c.configDir, nil, layout.Options)
	}
	return c.openProject(fsys, stderr)
}

// formatAnswer returns text that cannot steer a terminal, and in which a line for programs starts with its node.
func (c *saltCall) formatAnswer(result *fleet.Result, forPeople bool) (string, error) {
	if result.Answer == nil {
		return "", nil
	}
	outputter := c.outputter
	if forPeople {
		// Under one label, equal answers are equal texts. The colours go with the node's own escapes.
		outputter.Node, outputter.Palette = "this node", false
		text, err := outputter.Format(result.Answer)
		_, text, _ = strings.Cut(report.Printable(text), "\n")
		return text, err
	}
	switch outputter.Node = result.Node; {
	case outputter.Name == "json" && outputter.Indent == nil:
		return report.JSONLine(value.NewDict().With(result.Node, result.Answer))
	case outputter.Name == "txt":
		outputter.Node = fleet.Label(result.Node)
	}
	text, err := outputter.Format(result.Answer)
	return strings.ToValidUTF8(report.Printable(text), "\ufffd"), err
}
