package main

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"gosalt/engine/project"
	"gosalt/internal/command/explain"
	"gosalt/internal/command/render"

	"github.com/spf13/cobra"

	"gosalt/engine/sim"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/value"
)

type renderCommand struct {
	offlineFlags
	file  string
	graph choice
}

func newRenderCommand() *cobra.Command {
	r := &renderCommand{graph: choice{choices: []string{"requisites", "classes"}}}
	command := &cobra.Command{
		Use:   "render [SLS...]",
		Short: "Show a node's compiled states, one of its files, or a graph",
		Long: "Show the states of the named SLS files, or all of the node's.\n" +
			"They come in running order, each with its file and line.",
		Example: examples(
			"gosalt render --node web1",
			"gosalt render --node web1 --file /etc/nginx/nginx.conf",
			"gosalt render --node web1 --graph requisites",
		),
		Args: takesSLS,
		RunE: r.run,
	}
	r.register(command, "text", "json", "mermaid", "dot")
	command.Flags().StringVar(&r.file, "file", "", "print the managed file at `path` as it would be written")
	command.Flags().Var(&r.graph, "graph", "draw a graph, as Mermaid unless --output says otherwise")
	return command
}

func (r *renderCommand) run(command *cobra.Command, sls []string) error {
	if r.file != "" && r.graph.chosen != "" {
		return usageError{errors.New("give --file or --graph, not both")}
	}
	if r.graph.chosen == "" && (r.output.chosen == "mermaid" || r.output.chosen == "dot") {
		return usageError{fmt.Errorf("--output %s needs --graph", r.output.chosen)}
	}
	project, err := r.open(command, len(sls) > 0)
	if err != nil {
		return err
	}
	name, err := r.oneNode(project)
	if err != nil {
		return err
	}
	if r.graph.chosen == "classes" {
		return r.printClasses(command, project, name)
	}
	r.warnUnread(command, project, []string{name}, explain.Question{SLS: sls, OS: r.os})
	subject := sim.StartRendering(command.Context(), project, name, r.os)
	subject.Compile(command.Context(), sls)
	// A broken SLS, which is reported below, hides no other's file.
	if !subject.Compiled && (r.file == "" || len(subject.States) == 0) {
		return subject.Err()
	}
	printFaults(command.ErrOrStderr(), "warning: ", diag.Split(subject.Warnings()))
	// Where a value lands says whether it is a secret.
	if r.file != "" || r.graph.chosen == "" && !r.layout.ShowSecrets {
		subject.Apply(command.Context())
	}
	switch {
	case r.file != "":
		err = r.printFile(command, subject)
	case r.graph.chosen != "":
		err = r.printGraph(command, render.Requisites(subject))
	default:
		err = r.print(command, func() string { return statesText(subject) }, func() value.Value { return statesData(subject) })
	}
	var faults diag.List
	faults.Add(subject.Err())
	faults.Add(err)
	return faults.Err()
}

func statesText(subject *sim.Rendering) string {
	var text strings.Builder
	for _, state := range subject.States {
		fmt.Fprintf(&text, "%s  %s\n", subject.Secrets.Label(sim.Label(state)), state.Pos)
		if arguments := subject.ShownArguments(state); arguments.Len() > 0 {
			text.WriteString(sim.Indent("    ", sim.YAML(subject.Secrets.Value(arguments))))
		}
	}
	return text.String()
}

func statesData(subject *sim.Rendering) value.Value {
	list := value.NewList()
	for _, state := range subject.States {
		list.Append(value.NewDict().With("id", value.Str(subject.Secrets.Label(state.ID))).With("function", value.Str(state.FullFunction())).
			With("name", value.Str(subject.Secrets.Label(state.Name))).With("sls", value.Str(state.SLS)).
			With("source", value.Str(state.Pos.String())).With("arguments", subject.Secrets.Value(subject.ShownArguments(state))))
	}
	return list
}

// printFile writes the file's own bytes, apart from secrets, unless a terminal would read them.
func (r *renderCommand) printFile(command *cobra.Command, subject *sim.Rendering) error {
	file := subject.Files[host.Path(path.Clean(r.file))]
	if file == nil {
		var known []string
		for _, name := range slices.Sorted(maps.Keys(subject.Files)) {
			known = append(known, subject.Secrets.Label(string(name)))
		}
		return diag.Errorf(diag.Pos{}, "no state writes a file at %s", r.file).Suggest(r.file, slices.Values(known))
	}
	switch source := file.States[0].Pos; {
	case file.Content == nil:
		return diag.Errorf(source, "the content of %s cannot be told offline", r.file).Note(diag.Split(file.Err)[0].Summary())
	case file.Hidden() && !r.layout.ShowSecrets:
		return diag.Errorf(source, "%s has show_changes: false", r.file).Note("print it with --show-secrets")
	}
	content, err := host.ReadAll(file.Content)
	if err != nil {
		return err
	}
	text := subject.Secrets.Document(string(content))
	if out := command.OutOrStdout(); r.output.chosen == "text" && terminalWidth(out) == 0 {
		_, err = out.Write([]byte(text))
		return err
	}
	if !utf8.ValidString(text) {
		return fmt.Errorf("%s is not text; send it to a file or a pipe, without --output", r.file)
	}
	return r.print(command, func() string { return text }, func() value.Value {
		return value.NewDict().With("path", value.Str(r.file)).With("source", value.Str(file.States[0].Pos.String())).With("content", value.Str(text))
	})
}

func (r *renderCommand) printClasses(command *cobra.Command, project *project.Project, name string) error {
	trace, err := sim.Trace(project, name)
	if err != nil {
		return err
	}
	if trace == nil {
		return errors.New("the project has no model, and so no classes")
	}
	return r.printGraph(command, render.Classes(name, trace))
}

func (r *renderCommand) printGraph(command *cobra.Command, graph render.Graph) error {
	text := graph.Mermaid
	if r.output.chosen == "dot" {
		text = graph.DOT
	}
	return r.print(command, text, func() value.Value { return graph.Data() })
}
