package main

import (
	"strconv"
	"strings"
	"time"

	"gosalt/internal/value"
)

// saltFlags are those of salt and salt-ssh.
type saltFlags struct {
	// kinds are those that flags have given the target, and refused is an option that gosalt lacks.
	kinds   []string
	refused string
	subset  int

	isStatic, isRaw, failhard, summarises, previewsTarget, listsHosts bool
}

// registerTargets takes pairs of a flag and its kind of target.
func (m *masterCall) registerTargets(more ...[2]string) {
	common := [][2]string{{"pcre,E", "pcre"}, {"list,L", "list"}, {"grain,G", "grain"}, {"grain-pcre,P", "grain_pcre"}, {"nodegroup,N", "nodegroup"}}
	for _, pair := range append(common, more...) {
		m.declare(pair[0], "the target is of the kind "+pair[1], true, func(given string) error {
			isOn, err := strconv.ParseBool(given)
			if isOn {
				m.kinds = append(m.kinds, pair[1])
			}
			return err
		})
	}
	m.flags.BoolVarP(&m.isStatic, "static", "s", false, "print all answers at the end, as one document")
	m.flags.BoolVar(&m.failhard, "failhard", false, "start no further batch or stage after a failure")
	m.refuse("range,R", "delimiter", "no-parse")
}

func (m *masterCall) registerSalt() {
	m.registerTargets([2]string{"compound,C", "compound"}, [2]string{"pillar,I", "pillar"},
		[2]string{"pillar-pcre,J", "pillar_pcre"}, [2]string{"ipcidr,S", "ipcidr"})
	flags := m.flags
	flags.VarP(&m.fleet.batch, "batch", "b", "work on only this many nodes at once")
	m.declare("pause", "wait this many `seconds` after a node of a batch; also --batch-wait", false, func(given string) (err error) {
		m.fleet.pause, err = time.ParseDuration(strings.TrimSuffix(given, "s") + "s")
		return err
	})
	flags.IntVar(&m.subset, "subset", 0, "use only this `number` of the nodes, chosen at random")
	flags.BoolVar(&m.summarises, "summary", false, "end with the numbers of nodes that answered, and that failed")
	flags.BoolVar(&m.previewsTarget, "preview-target", false, "only list the nodes that match")
	m.ignoreValues("timeout,t")
	m.ignoreSwitches("verbose,v", "show-jid", "hide-timeout", "progress,p")
	m.refuse("async", "auth,a", "doc,d", "return", "return-config", "return-kwargs", "metadata", "batch-safe-limit", "batch-safe-size",
		"module-executors", "executor-opts", "args-stdin", "args-separator", "username", "password", "config-dump")
}

func (m *masterCall) registerSSH() {
	m.registerTargets()
	m.flags.BoolVarP(&m.isRaw, "raw", "r", false, "run the arguments as a shell command")
	m.flags.BoolVarP(&m.listsHosts, "hosts", "H", false, "only list the roster's nodes and their hosts")
	setting := func(flag, name, usage string, isSwitch bool) {
		m.declare(flag, usage, isSwitch, func(given string) error {
			m.overrides.With(name, value.Str(given))
			return nil
		})
	}
	setting("roster-file", "roster_file", "the roster's `file`", false)
	setting("roster", "roster", "the `kind` of roster, which must be flat", false)
	setting("user", "ssh_user", "the `user` to log in as, where the roster names none", false)
	setting("priv", "ssh_priv", "the `file` of the private key, where the roster names none", false)
	setting("sudo", "ssh_sudo", "become root with sudo", true)
	setting("identities-only", "ssh_identities_only", "offer no other key", true)
	setting("ignore-host-keys,i", "ignore_host_keys", "accept an unknown host key", true)
	setting("no-host-keys", "no_host_keys", "neither check nor keep host keys", true)
	options := value.NewList()
	m.declare("ssh-option", "an `option` for ssh's -o (repeatable)", false, func(given string) error {
		options.Append(value.Str(given))
		m.overrides.With("ssh_options", options)
		return nil
	})
	// These are about the Python and the files that Salt sends ahead.
	m.ignoreValues("extra-filerefs", "min-extra-modules", "thin-extra-modules", "python2-bin", "python3-bin", "jid")
	m.ignoreSwitches("verbose,v", "wipe,w", "rand-thin-dir,W", "regen-thin,t", "refresh")
	m.refuse("passwd", "priv-passwd", "askpass", "key-deploy", "update-roster", "pre-flight", "remote-port-forwards", "scan-ports", "scan-timeout")
}
