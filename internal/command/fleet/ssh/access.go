// Package ssh starts gosalt on a node through the system's OpenSSH, sending the program first if the node lacks it.
package ssh

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"
	"unicode"
)

// Access says how to reach a node: the pillar's gosalt:ssh.
type Access struct {
	Host  string `salt:"host" doc:"The address, or a Host of ssh's configuration; by default the node's name."`
	User  string `salt:"user" doc:"The user to log in as; by default as ssh's configuration says."`
	Port  int    `salt:"port" doc:"The port; by default as ssh's configuration says."`
	Sudo  bool   `salt:"sudo" default:"true" doc:"Become root with sudo, if the user is another."`
	Cache string `salt:"cache" doc:"The node's directory for gosalt and the formulas; by default var/cache/gosalt-fleet below root_dir."`

	Former Former `salt:"former" doc:"The host, user or port from before a change that the model makes. It is tried second."`
	Guard  bool   `salt:"guard" default:"true" doc:"Have the node take back a run after which a fresh login fails."`

	// Options are a roster's, one to a line, and Advice is for when the login fails.
	Options, Advice string
	// unshared keeps ssh from using a connection that is already open.
	unshared bool
}

// Check refuses what ssh could take for an option, or put into the shell of a ProxyCommand as %h or %r.
func (a Access) Check() error {
	switch {
	case !isPlain(a.Host, ":"):
		return fmt.Errorf("%q is no host name or address; give the node one in gosalt:ssh:host", a.Host)
	case a.User != "" && !isPlain(a.User, "@"):
		return fmt.Errorf("gosalt:ssh:user: %q is no user name", a.User)
	case a.Port < 0 || a.Port > 65535:
		return fmt.Errorf("gosalt:ssh:port: %d is no port", a.Port)
	case !path.IsAbs(a.Cache) || strings.ContainsFunc(a.Cache, unicode.IsControl):
		return fmt.Errorf("gosalt:ssh:cache: %q is no absolute path", a.Cache)
	}
	return nil
}

func isPlain(word, more string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	return word != "" && word[0] != '-' && strings.Trim(word, plain+more) == ""
}

// The scripts are fixed text, and read what varies from their input. They have no quote, backslash,
// newline or exclamation mark, on which login shells disagree.
const (
	// openCache goes on only in a folder that is this user's alone.
	openCache = `IFS= read -r dir; read -r digests; [ -e "$dir" ] || mkdir -p -m 700 "$dir" || exit 1; ` +
		`case $([ -O "$dir" ] && ls -ld "$dir") in drwx--[-S]---*) ;; *) echo "$dir must be a directory of $(id -un) with mode 700" >&2; exit 1;; esac; `
	// runScript starts a program that has not been written to since its digest was checked.
	runScript = openCache + `for digest in $digests; do at=$dir/programs/$digest; ` +
		`if [ -x "$at/gosalt" ] && [ -e "$at/verified" ]; then [ "$at/gosalt" -nt "$at/verified" ] || exec "$at/gosalt" ` + AgentCommand + `; fi; done; ` +
		`echo; echo "` + needsProgram + `$(uname -sm)"`
	installScript = openCache + `set -e; umask 077; mkdir -p "$dir/programs/$digests"; cd "$dir/programs/$digests"; trap "rm -f new.$$" EXIT; ` +
		`gzip -d >new.$$; echo "$digests  new.$$" | sha256sum -c >&2; chmod 700 new.$$; sync new.$$; touch verified; mv -f new.$$ gosalt`
	asRoot = `[ "$(id -u)" = 0 ] && exec sh -c "$0"; exec sudo -n sh -c "$0"`
	// onTerminal gives sudo a terminal to see, and keeps the streams off it: one would mangle and echo them.
	onTerminal = `export GOSALT_SCRIPT="$0"; exec 3<&0 4>&1 5>&2; command -v script >/dev/null || eval "$1"; ` +
		`SHELL=/bin/sh exec script -qec "$1" /dev/null </dev/null >/dev/null`
	asRootAsking = `exec sudo -S -p "` + string(passwordSign) + `" sh -c "$GOSALT_SCRIPT" <&3 >&4 2>&5 3<&- 4>&- 5>&-`
	signAsRoot   = `echo "` + string(rootSign) + `" >&2; `

	needsProgram = "gosalt-missing "
)

// AgentCommand is the argument with which gosalt serves a controller.
const AgentCommand = "fleet-agent"

// arguments returns ssh's command line. Many nodes cannot share a terminal, so ssh may ask nothing.
// It would refuse any command for a host whose configuration has one for logins, such as tmux.
func (a Access) arguments(configFile, script string, sudoAsks bool) []string {
	arguments := []string{"-T", "-o", "BatchMode=yes", "-o", "RemoteCommand=none"}
	if a.unshared {
		arguments = append(arguments, "-o", "ControlPath=none")
	}
	if configFile != "" {
		arguments = append(arguments, "-F", configFile)
	}
	for option := range strings.Lines(a.Options) {
		arguments = append(arguments, "-o", strings.TrimSuffix(option, "\n"))
	}
	if a.User != "" {
		arguments = append(arguments, "-l", a.User)
	}
	if a.Port != 0 {
		arguments = append(arguments, "-p", strconv.Itoa(a.Port))
	}
	command := "sh -c '" + script + "'"
	switch {
	case a.Sudo && sudoAsks:
		command = "sh -c '" + onTerminal + "' '" + signAsRoot + script + "' '" + asRootAsking + "'"
	case a.Sudo:
		command = "sh -c '" + asRoot + "' '" + signAsRoot + script + "'"
	}
	return append(arguments, "--", a.Host, command)
}

// WithDefaults fills in what the pillar left out.
func (a Access) WithDefaults(node, rootDir string) Access {
	a.Host, a.Cache = cmp.Or(a.Host, node), path.Clean(cmp.Or(a.Cache, path.Join(rootDir, "var/cache/gosalt-fleet")))
	return a
}
