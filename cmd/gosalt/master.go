package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/afero"
	"github.com/spf13/pflag"

	"gosalt/engine/project"
	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// masterProgram is one of the programs of a Salt master, whose command lines gosalt takes.
type masterProgram string

const (
	programSalt masterProgram = "salt"
	programSSH  masterProgram = "salt-ssh"
	programRun  masterProgram = "salt-run"
)

// Their exit statuses, beside exitFailed.
const (
	masterNoMatch exitStatus = 2
	sshFailed     exitStatus = 20
	masterUsage   exitStatus = 64
)

// masterCall is the command line of one of them.
type masterCall struct {
	*saltCall
	program masterProgram
	// overrides are the settings that flags have given.
	overrides      *value.Dict
	stdout, stderr io.Writer
	// filed is the output so far, if that goes to a file.
	filed strings.Builder
	saltFlags
}

func (p masterProgram) newCall() *masterCall {
	m := &masterCall{saltCall: newSaltProgram(string(p)), program: p, overrides: value.NewDict()}
	m.flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(masterFlagName(name))
	})
	m.fleet.registerConnection(m.flags)
	m.fleet.registerChanging(m.flags)
	switch p {
	case programSalt:
		m.registerSalt()
	case programSSH:
		m.registerSSH()
	default:
		m.ignoreValues("timeout,t", "jid")
		m.ignoreSwitches("skip-grains", "quiet")
		m.refuse("async", "auth,a", "doc,d", "args-stdin", "no-parse")
	}
	return m
}

// masterFlagName also takes the names that the flags have in a Saltfile.
func masterFlagName(name string) string {
	name = saltFlagName(name)
	others := map[string]string{
		"batch-size": "batch", "batch-wait": "pause", "max-procs": "parallel", "ssh-max-procs": "parallel", "raw-shell": "raw",
		"ssh-options": "ssh-option", "list-hosts": "hosts", "cli-summary": "summary", "refresh-cache": "refresh", "thin": "regen-thin",
		"eauth": "auth", "external-auth": "auth", "documentation": "doc", "ssh-run-pre-flight": "pre-flight", "state-output-diff": "out-diff",
	}
	if other, has := others[name]; has {
		return other
	}
	if name == "ssh-option" || name == "ssh-config" {
		return name
	}
	return strings.TrimPrefix(name, "ssh-")
}

// declare adds a flag that is written as NAME or NAME,LETTER.
func (m *masterCall) declare(written, usage string, isSwitch bool, set func(string) error) *pflag.Flag {
	name, letter, _ := strings.Cut(written, ",")
	if isSwitch {
		m.flags.BoolFuncP(name, letter, usage, set)
	} else {
		m.flags.FuncP(name, letter, usage, set)
	}
	return m.flags.Lookup(name)
}

func (m *masterCall) ignoreValues(names ...string) {
	for _, name := range names {
		m.declare(name, noEffect, false, func(string) error { return nil })
	}
}

func (m *masterCall) ignoreSwitches(names ...string) {
	for _, name := range names {
		m.declare(name, noEffect, true, func(string) error { return nil })
	}
}

// refuse declares options that Salt acts on and gosalt does not. Their values, which may be passwords, are never shown.
func (m *masterCall) refuse(names ...string) {
	for _, written := range names {
		name, _, _ := strings.Cut(written, ",")
		m.declare(written, "", true, func(given string) error {
			if !strings.EqualFold(given, "false") {
				m.refused = name
			}
			return nil
		}).Hidden = true
	}
}

func (p masterProgram) run(ctx context.Context, arguments []string, stdout, stderr io.Writer) int {
	m := p.newCall()
	m.stdout = stdout
	m.stderr = stderr
	m.flags.Usage = func() { p.printHelp(stdout, m.flags) }
	err := m.parse(arguments)
	switch {
	case errors.Is(err, pflag.ErrHelp):
		return 0
	case m.version, m.versions:
		m.printVersion(string(p), stdout)
		return 0
	case err != nil:
		fmt.Fprintf(stderr, "%s: %s\nsee 'gosalt %[1]s --help'\n", p, diag.Printable(err.Error()))
		return int(masterUsage)
	}
	outliveReaders()
	err = m.work(ctx, m.flags.Args())
	status, isSaid := errors.AsType[exitStatus](err)
	if !isSaid && err != nil {
		printFaults(stderr, "", diag.Split(err))
		status = exitFailed
	}
	if ctx.Err() != nil {
		status = exitInterrupted
	}
	return int(status)
}

func (m *masterCall) parse(arguments []string) error {
	if err := m.flags.Parse(arguments); err != nil {
		return err
	}
	if err := applySaltfile(m.flags, m.saltfile, string(m.program)); err != nil {
		return err
	}
	var err error
	m.fleet.options.LogLevel, err = parseLogLevel(m.logLevel)
	switch words := m.flags.NArg(); {
	case m.refused != "":
		return fmt.Errorf("--%s is %w", m.refused, args.ErrUnsupported)
	case len(slices.Compact(m.kinds)) > 1:
		return errors.New("give only one kind of target")
	case m.program == programRun && words == 0:
		return errors.New("name a runner, such as manage.up")
	case m.program != programRun && words < 2 && !m.listsHosts && (!m.previewsTarget || words == 0):
		return errors.New("name a target and a function, such as '*' test.ping")
	}
	return errors.Join(err, m.fleet.checkLimits())
}

func (m *masterCall) work(ctx context.Context, words []string) error {
	if m.program == programRun {
		m.function = words[0]
	} else if len(words) > 1 {
		m.function = m.request(words[1:]).Function
	}
	options := m.projectOptions(m.stderr, m.fleet.options.LogLevel)
	if m.program == programRun {
		// The other runners may start states, or are meant to fetch.
		options.OneOff = strings.HasPrefix(m.function, "manage.")
	}
	site, err := project.OpenMaster(afero.NewOsFs(), m.configDir, m.overrides, options)
	switch {
	case err != nil:
		return err
	case m.program == programRun:
		err = m.callRunner(ctx, site, words[0], words[1:])
	case m.listsHosts:
		err = m.listHosts(site)
	default:
		err = m.callNodes(ctx, site, words[0], words[1:])
	}
	if m.filed.Len() > 0 {
		return cmp.Or(m.write(m.filed.String(), m.stdout), err)
	}
	return err
}

// show takes text as an outputter returns it.
func (m *masterCall) show(text string, err error) error {
	if err != nil {
		return err
	}
	// The two that colour have escaped the nodes' text already.
	if m.outputter.Name != "nested" && m.outputter.Name != "highstate" {
		text = strings.ToValidUTF8(diag.Printable(text), "\ufffd")
	}
	if m.outFile != "" {
		m.filed.WriteString(text)
		return nil
	}
	return m.write(text, m.stdout)
}
