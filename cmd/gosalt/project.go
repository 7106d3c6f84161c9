package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"gosalt/engine/project"
	"gosalt/engine/sim/profile"

	"github.com/spf13/afero"
	"github.com/spf13/cobra"

	"gosalt/engine/report"
	"gosalt/internal/command/explain"
	"gosalt/internal/diag"
	"gosalt/internal/minion/python/sandbox"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/source/gitfs"
	"gosalt/internal/value"
)

// projectFlags are the flags that choose a project and its nodes.
type projectFlags struct {
	layout project.Layout
	node   string
	set    []string
	// quiet drops what templates log, which they would repeat for each node.
	quiet bool
}

func (f *projectFlags) registerDirectory(command *cobra.Command) {
	command.Flags().StringVarP(&f.layout.Dir, "directory", "C", "", "the project's `directory` (default: the current one)")
}

func (f *projectFlags) register(command *cobra.Command) {
	f.registerDirectory(command)
	flags := command.Flags()
	flags.BoolVar(&f.layout.ShowSecrets, "show-secrets", false, "print passwords, tokens and keys instead of masking them")
	flags.StringVar(&f.node, "node", "", "the node's name, or a `glob`")
	flags.StringVar(&f.layout.Inventory, "inventory", "", "the `directory` that holds classes/ and nodes/")
	flags.StringArrayVar(&f.layout.Formulas, "formulas", nil, "a `directory` of formulas, or one checkout (repeatable)")
	flags.StringArrayVar(&f.layout.PillarFiles, "pillar-file", nil, "a pillar `file` for every node (repeatable)")
	flags.StringArrayVar(&f.set, "set", nil, "set `a:b=VALUE` as if the node's own file said so (repeatable)")
}

// registerOffline is register for a command that can work without touching this machine.
func (f *projectFlags) registerOffline(command *cobra.Command) {
	f.register(command)
	f.layout.Offline = true
	command.Flags().StringArrayVar(&f.layout.Allow, "allow", nil, "a `directory` outside the project that its links and settings may lead to, offline (repeatable)")
	command.Flags().BoolVar(&f.layout.AllowPython, "python", false, "offline, run the formulas' own Python, confined to the project and without a network")
	command.PreRunE = f.checkPython
}

// checkPython keeps --python from promising a confinement that the run would not have.
func (f *projectFlags) checkPython(command *cobra.Command, _ []string) error {
	if !f.layout.AllowPython {
		return nil
	}
	if offline, err := command.Flags().GetBool("offline"); err == nil && !offline {
		return usageError{errors.New("--python needs --offline; a real node always runs the formulas' Python")}
	}
	if gap := sandbox.Gap(); gap != "" {
		fmt.Fprintln(command.ErrOrStderr(), "gosalt: warning: "+gap)
	}
	return nil
}

// warnUnread warns of each key of --set that would change nothing for the nodes.
func (f *projectFlags) warnUnread(command *cobra.Command, site *project.Project, nodes []string, question explain.Question) {
	keys := make([]string, len(f.set))
	for i, assignment := range f.set {
		keys[i], _, _ = strings.Cut(assignment, "=")
	}
	printFaults(command.ErrOrStderr(), "warning: ", explain.Unread(command.Context(), site.Quiet(), nodes, keys, question))
}

// prepare completes the layout.
func (f *projectFlags) prepare(allowBuiltin bool) error {
	f.layout.Fs, f.layout.AllowBuiltin, f.layout.Set = afero.NewOsFs(), allowBuiltin, value.NewDict()
	for _, assignment := range f.set {
		key, text, ok := strings.Cut(assignment, "=")
		if !ok || key == "" {
			return usageError{fmt.Errorf("--set takes a:b=VALUE, but got no value for %q", key)}
		}
		value.Update(f.layout.Set, value.Nest(strings.Split(key, ":"), pyyaml.Argument(text)), false)
	}
	return nil
}

// openWithoutStates is open for a command that must work while a git remote is down. Other nodes are chosen and
// reached by their pillar and their grains, so for those it still needs the sources.
func (f *projectFlags) openWithoutStates(command *cobra.Command, onFleet bool) (*project.Project, error) {
	f.layout.OneOff = true
	f.layout.NoSources = !onFleet
	return f.open(command, !onFleet)
}

// open finds the project. The embedded one serves only a command that names its SLS files.
func (f *projectFlags) open(command *cobra.Command, allowBuiltin bool) (*project.Project, error) {
	if err := f.prepare(allowBuiltin); err != nil {
		return nil, err
	}
	if !f.quiet {
		f.layout.Log = newLogger(command.ErrOrStderr(), levelWarning)
	}
	return project.Open(f.layout)
}

// offlineFlags are those of the commands that look at simulated nodes.
type offlineFlags struct {
	projectFlags
	output *choice
	os     string
}

func (f *offlineFlags) register(command *cobra.Command, outputs ...string) {
	f.registerOffline(command)
	f.layout.AllowCheckout = true
	f.output = outputFlag(command, outputs...)
	command.Flags().StringVar(&f.os, "os", "", "the simulated `system`: debian (the default), ubuntu, rocky, suse, or a profile of the project")
}

// open also checks the system, and says which project it found unless a program is reading.
func (f *offlineFlags) open(command *cobra.Command, allowBuiltin bool) (*project.Project, error) {
	f.quiet = true
	project, err := f.projectFlags.open(command, allowBuiltin)
	if err != nil {
		return nil, err
	}

	if f.output.chosen != "json" {
		fmt.Fprintf(command.ErrOrStderr(), "Reading %s\n", report.Printable(project.Origin))
	}
	_, err = project.OS(f.os)
	return project, blameOS(err)
}

// oneNode takes the only node of a project without being told.
func (f *offlineFlags) oneNode(project *project.Project) (string, error) {
	if f.node == "" && project.Config.ID == "" {
		if names, _ := project.SelectAll(""); len(names) == 1 {
			return names[0], nil
		}
	}
	return project.One(f.layout.Fs, f.node)
}

// print writes text, or data if JSON is wanted.
func (f *offlineFlags) print(command *cobra.Command, text func() string, data func() value.Value) error {
	if f.output.chosen == "json" {
		return printJSON(command.OutOrStdout(), report.JSON, data())
	}
	_, err := io.WriteString(command.OutOrStdout(), report.Printable(text()))
	return err
}

// blameOS makes an unknown system a mistake of the command line, unless a file names it.
func blameOS(err error) error {
	if _, unknown := errors.AsType[*profile.UnknownOSError](err); unknown && !diag.Split(err)[0].Pos.Known() {
		return usageError{err}
	}
	return err
}

// noteEmptySubmodules names the likeliest cause of a failure in a fresh clone, where every class or SLS of a
// submodule is reported as missing.
func noteEmptySubmodules(command *cobra.Command) {
	dir, err := command.Flags().GetString("directory")
	if err != nil {
		return
	}
	for _, folder := range gitfs.EmptySubmodules(dir) {
		fmt.Fprintf(command.ErrOrStderr(), "gosalt: note: the submodule %s is empty; run git submodule update --init\n", report.Printable(folder))
	}
}
