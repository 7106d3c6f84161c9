package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/afero"
	"github.com/spf13/pflag"

	"gosalt/engine/node"
	"gosalt/engine/report"
	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

// The exit statuses of salt-call that are its own.
const (
	callFailed = 1
	callUsage  = 2
)

// saltCall is salt-call's command line.
type saltCall struct {
	flags                                              *pflag.FlagSet
	configDir, id                                      string
	fileRoots, pillarRoots, statesDirs                 []string
	logLevel, outFile, stateVerbose                    string
	fleet                                              fleetFlags
	directory, saltfile                                string
	moduleDirs                                         []string
	outputter                                          report.Outputter
	indent                                             int
	local, passthrough, grains, doc, version, versions bool
	noColor, forceColor, appendOutput, showSecrets     bool
	onlyChanges                                        bool
	// function is the one that the command line names.
	function string
}

// newSaltProgram returns the flags that all of Salt's programs have.
func newSaltProgram(name string) *saltCall {
	c := &saltCall{flags: pflag.NewFlagSet("gosalt "+name, pflag.ContinueOnError)}
	flags := c.flags
	flags.SortFlags = false
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(saltFlagName(name))
	})
	flags.StringVar(&c.saltfile, "saltfile", os.Getenv("SALT_SALTFILE"), "a `file` with defaults for these options; without it Saltfile, then ~/.salt/Saltfile")
	flags.StringVarP(&c.configDir, "config-dir", "c", cmp.Or(os.Getenv("SALT_CONFIG_DIR"), config.SaltDir), "the `directory` with Salt's configuration")
	flags.StringVar(&c.outputter.Name, "out", "", "the `outputter`: highstate, nested, json, yaml, txt, raw, newline_values_only or quiet")
	flags.IntVar(&c.indent, "out-indent", 0, "indent by this many `spaces`; below 0, JSON is one line")
	flags.StringVar(&c.outFile, "out-file", "", "write the output to this `file`")
	flags.BoolVar(&c.appendOutput, "out-file-append", false, "add to that file")
	flags.StringVar(&c.outputter.StateOutput, "state-output", "", "`form` of each state: full, terse, mixed, changes or filter, each also with _id")
	flags.StringVar(&c.stateVerbose, "state-verbose", "", "False leaves out the states that changed nothing")
	flags.BoolVar(&c.onlyChanges, "out-diff", false, "the same as --state-verbose=False")
	flags.BoolVar(&c.noColor, "no-color", false, "never colour the output")
	flags.BoolVar(&c.forceColor, "force-color", false, "always colour the output")
	flags.BoolVar(&c.showSecrets, "show-secrets", false, "print passwords, tokens and keys in the results of states")
	flags.StringVarP(&c.logLevel, "log-level", "l", "warning", "the least `level` that is logged")
	flags.BoolVar(&c.version, "version", false, "print the version of Salt whose results gosalt gives")
	flags.BoolVarP(&c.versions, "versions-report", "V", false, "print that, and gosalt's own version")
	// Scripts pass these, and they change nothing without a log file or a Python to crash.
	flags.String("log-file", "", noEffect)
	flags.String("log-file-level", "", noEffect)
	flags.Bool("hard-crash", false, noEffect)
	return c
}

const noEffect = "has no effect"

// saltFlagName takes the other spellings of a flag, and those of a Saltfile.
func saltFlagName(name string) string {
	name = strings.NewReplacer("_", "-", "colour", "color").Replace(name)
	if rest, ok := strings.CutPrefix(name, "output"); ok {
		return "out" + rest
	}
	return name
}

func newSaltCall() *saltCall {
	c := newSaltProgram("call")
	flags := c.flags
	flags.BoolVar(&c.local, "local", false, "use this node's own files, even if the settings name a master")
	flags.StringVar(&c.id, "id", "", "the node's `name`")
	flags.StringArrayVar(&c.fileRoots, "file-root", nil, "the base environment's `directory` of states (repeatable)")
	flags.StringArrayVar(&c.pillarRoots, "pillar-root", nil, "the base environment's `directory` of pillar (repeatable)")
	flags.StringSliceVarP(&c.moduleDirs, "module-dirs", "m", nil, "a further `directory` of execution modules")
	flags.StringArrayVar(&c.statesDirs, "states-dir", nil, "a `directory` of state modules (repeatable)")
	flags.BoolVar(&c.passthrough, "retcode-passthrough", false, "exit with the function's own status")
	flags.BoolVarP(&c.grains, "grains", "g", false, "print the grains")
	flags.BoolVarP(&c.doc, "doc", "d", false, "print the documentation of a function")
	c.fleet.register(flags)
	flags.StringVarP(&c.directory, "directory", "C", "", "a project's `directory`, in place of --config-dir; with --on, by default the current one")
	// Scripts pass these, and they change nothing without a master or a cache of grains.
	flags.StringP("timeout", "t", "", noEffect)
	for _, name := range []string{"skip-grains", "refresh-grains-cache", "no-return-event"} {
		flags.Bool(name, false, noEffect)
	}
	return c
}

func runCall(ctx context.Context, arguments []string, stdout, stderr io.Writer) int {
	c := newSaltCall()
	c.flags.Usage = func() {
		printDropInHelp(stdout, "gosalt call [options] FUNCTION [arguments]", examples(
			"sudo gosalt call --local state.apply nginx test=True  # a dry run, with /etc/salt",
			"gosalt call -C site pillar.get web:port               # with a project",
			"gosalt call --on 'web*' cmd.run uptime                # on other nodes",
		), c.flags)
	}
	words, err := c.parse(arguments)
	switch {
	case errors.Is(err, pflag.ErrHelp):
		return 0
	case c.version, c.versions:
		c.printVersion("salt-call", stdout)
		return 0
	case err != nil:
		fmt.Fprintf(stderr, "gosalt call: %v\nsee 'gosalt call --help'\n", err)
		return callUsage
	}
	c.function = words[0]
	outliveReaders()
	var status int
	if c.fleet.on == "" {
		status, err = c.call(ctx, words[0], pyyaml.SplitArguments(words[1:]), stdout, stderr)
	} else {
		err = c.callOnFleet(ctx, words, stdout, stderr)
		if errors.Is(err, exitFailed) {
			return callFailed
		}
	}
	printFaults(stderr, "", diag.Split(err))
	if err != nil || status != 0 && !c.passthrough {
		return callFailed
	}
	return status
}

func (c *saltCall) printVersion(program string, stdout io.Writer) {
	fmt.Fprintln(stdout, program, "3006.0 (gosalt)")
	if c.versions {
		fmt.Fprintln(stdout, "gosalt version", version())
	}
}

// parse returns the function and its arguments.
func (c *saltCall) parse(arguments []string) ([]string, error) {
	if err := c.flags.Parse(arguments); err != nil {
		return nil, err
	}
	if err := applySaltfile(c.flags, c.saltfile, "salt-call"); err != nil {
		return nil, err
	}
	_, err := c.fleet.wanted()
	switch words := c.flags.Args(); {
	case err != nil:
		return nil, err
	case c.grains:
		return []string{"grains.items"}, nil
	case c.doc:
		return append([]string{"sys.doc"}, words...), nil
	case len(words) == 0:
		return nil, errors.New("name a function, such as state.apply")
	default:
		return words, nil
	}
}

func (c *saltCall) call(ctx context.Context, function string, arguments value.Args, stdout, stderr io.Writer) (int, error) {
	fsys := afero.NewOsFs()
	project, err := c.openProject(fsys, stderr)
	if err != nil {
		return 0, err
	}
	if err := c.chooseOutputter(project.Config.Opts, function, stdout); err != nil {
		return 0, err
	}
	applies := (appliesStates(function) || function == "schedule.run_job") && !value.Truth(arguments.Keywords.Field("test"))
	id, err := c.identify(fsys, project, applies)
	if err != nil {
		return 0, err
	}
	target := project.Node(ctx, id, project.ThisMachine(), node.Options{})
	attribute(ctx, project, target)
	answer, retcode, err := target.Call(ctx, function, arguments)
	tellCommits(project, function, stderr)
	if err != nil {
		return 0, err
	}
	return retcode, c.print(answer, stdout)
}

func appliesStates(function string) bool {
	return slices.Contains([]string{
		"state.apply", "state.sls", "state.highstate", "state.sls_id", "state.single", "state.high", "state.top",
		"state.template", "state.template_str", "state.run_request",
	}, function)
}

func (c *saltCall) chooseOutputter(opts *value.Dict, function string, stdout io.Writer) error {
	var settings struct {
		Output       string   `salt:"output"`
		StateOutput  string   `salt:"state_output"`
		StateVerbose bool     `salt:"state_verbose" default:"true"`
		OnlyChanges  bool     `salt:"state_output_diff"`
		Terse        []string `salt:"state_output_terse"`
		Exclude      []string `salt:"state_output_exclude"`
	}
	if c.stateVerbose != "" {
		opts.With("state_verbose", value.Str(c.stateVerbose))
	}
	if err := args.Pick(&settings, opts); err != nil {
		return err
	}
	usual := "nested"
	if appliesStates(function) || function == "state.test" {
		usual = "highstate"
	}
	out := &c.outputter
	out.Name = cmp.Or(out.Name, settings.Output, usual)
	out.StateOutput = cmp.Or(out.StateOutput, settings.StateOutput)
	out.Quiet = !settings.StateVerbose || settings.OnlyChanges || c.onlyChanges
	out.Terse = settings.Terse
	out.Exclude = settings.Exclude
	out.Palette = report.Palette(c.forceColor) || !report.Palette(c.noColor) && c.outFile == "" && paletteFor(stdout)
	if c.flags.Changed("out-indent") {
		out.Indent = &c.indent
	}
	return out.Check()
}

func (c *saltCall) print(answer value.Value, stdout io.Writer) error {
	text, err := c.outputter.Format(answer)
	if err != nil {
		return err
	}
	return c.write(text, stdout)
}

func (c *saltCall) write(text string, stdout io.Writer) error {
	if c.outFile == "" {
		if _, err := io.WriteString(stdout, text); !errors.Is(err, syscall.EPIPE) {
			return err
		}
		return nil
	}
	mode := os.O_TRUNC
	if c.appendOutput {
		mode = os.O_APPEND
	}
	// The answer may be the pillar, secrets and all.
	file, err := os.OpenFile(c.outFile, os.O_WRONLY|os.O_CREATE|mode, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
