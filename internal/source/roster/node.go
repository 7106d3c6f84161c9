package roster

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
)

// Node is what a roster says of one. It is shared, and never changed.
type Node struct {
	InRoster, HasKey bool
	Pos              diag.Pos
	// SSH and Settings lie under those of the pillar's key gosalt, and have their form.
	SSH, Settings *value.Dict
	// Options are for ssh's -o, and Key is the file that one of them names.
	Options []string
	Key     string
	// HasPassword says that Salt could fall back on a password or a passphrase, which gosalt never sends.
	HasPassword bool
	Fault       error
}

// entry is a node as it is written.
type entry struct {
	Host           string   `salt:"host"`
	User           string   `salt:"user"`
	Port           int      `salt:"port"`
	Sudo           *bool    `salt:"sudo"`
	SudoUser       string   `salt:"sudo_user"`
	Key            string   `salt:"priv"`
	Password       string   `salt:"passwd"`
	Passphrase     string   `salt:"priv_passwd"`
	Timeout        int      `salt:"timeout"`
	IdentitiesOnly bool     `salt:"identities_only"`
	Options        []string `salt:"ssh_options"`
	IgnoreHostKeys bool     `salt:"ignore_host_keys"`
	NoHostKeys     bool     `salt:"no_host_keys"`
	KnownHosts     string   `salt:"known_hosts_file"`
	ThinDir        string   `salt:"thin_dir"`

	MinionOpts    *value.Dict `salt:"minion_opts"`
	Grains        *value.Dict `salt:"grains"`
	MineFunctions *value.Dict `salt:"mine_functions"`

	_ args.Inert       `salt:"tty|ssh_pre_flight_args"`
	_ args.Unsupported `salt:"cmd_umask|ssh_pre_flight|set_path|remote_port_forwards|winrm"`
}

func (n *Node) read(from Sources, defaults *value.Dict, written value.Value) error {
	fields := value.DeepCopy(defaults)
	if own, isMapping := written.(*value.Dict); isMapping {
		value.Update(fields, value.DeepCopy(own), false)
	} else if !value.IsNone(written) {
		fields.With("host", written)
	}
	var given entry
	err := args.Pick(&given, fields)
	var faults diag.List
	faults.Add(err)
	faults.Add(checkSlips(fields))
	if given.SudoUser != "" && given.SudoUser != "root" {
		faults.Add(fmt.Errorf("a sudo_user other than root is %w", args.ErrUnsupported))
	}
	if n.InRoster {
		given.takeSaltDefaults(from)
	}
	n.HasPassword = given.Password+given.Passphrase != ""
	n.SSH = given.access()
	n.Settings = given.settings(n.HasKey)
	if given.Key != "" && given.Key != "agent-forwarding" {
		n.Key = from.locate(given.Key)
	}
	n.Options, err = given.options(from, n.Key)
	faults.Add(err)
	return faults.Err()
}

// checkSlips lets a roster carry keys of its own, but no misspelling that would lead to another machine or user.
func checkSlips(fields *value.Dict) error {
	for _, field := range fields.Entries() {
		for _, name := range []string{"host", "user", "port", "sudo"} {
			if fields.Field(name) == nil && diag.IsSlip(value.Text(field.Key), name) {
				return diag.Errorf(field.Pos, "unknown key %s", value.Text(field.Key)).Note("did you mean " + name + "?")
			}
		}
	}
	return nil
}

// takeSaltDefaults fills in what salt-ssh would. For a minion that only has a key, ssh's own configuration does.
func (e *entry) takeSaltDefaults(from Sources) {
	e.User = cmp.Or(e.User, "root")
	e.Sudo = cmp.Or(e.Sudo, new(false))
	usual := path.Join(from.PKI, "ssh/salt-ssh.rsa")
	if _, err := from.Fs.Stat(usual); e.Key == "" && from.PKI != "" && err == nil {
		e.Key, _ = filepath.Abs(usual)
	}
}

func (s Sources) locate(file string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(file, "~/") {
		return path.Join(home, file[1:])
	}
	if !path.IsAbs(file) {
		file, _ = filepath.Abs(path.Join(s.Base, file))
	}
	return file
}

// ownDir is the folder of a login that does not become root, and so cannot write to /var/cache. It is "" for any other.
func (e *entry) ownDir() string {
	if e.Sudo == nil || *e.Sudo || cmp.Or(e.User, "root") == "root" {
		return ""
	}
	return path.Join(cmp.Or(e.ThinDir, "/var/tmp"), ".gosalt-"+e.User)
}

func (e *entry) access() *value.Dict {
	access := value.NewDict().With("host", value.Str(e.Host)).With("user", value.Str(e.User)).With("port", value.Int(e.Port))
	if e.Sudo != nil {
		access.With("sudo", value.Bool(*e.Sudo))
	}
	return access.With("cache", value.Str(e.ownDir()))
}

func (e *entry) settings(isMinion bool) *value.Dict {
	settings := value.NewDict()
	if dir := e.ownDir(); dir != "" {
		settings.With("root_dir", value.Str(dir))
	}
	if isMinion {
		settings.With("minion_config", value.Bool(true))
	}
	value.Update(settings, e.MinionOpts, false)
	if e.Grains != nil {
		value.Update(settings, value.NewDict().With("grains", e.Grains), false)
	}
	if e.MineFunctions != nil {
		settings.With("mine_functions", e.MineFunctions)
	}
	return settings
}

func (e *entry) options(from Sources, key string) ([]string, error) {
	// ssh splits an option at spaces, and expands what follows a percent sign.
	quote := func(file string) string { return `"` + strings.NewReplacer("%", "%%", `"`, `\"`).Replace(file) + `"` }
	var options []string
	if key != "" {
		options = append(options, "IdentityFile="+quote(key))
	}
	if e.IdentitiesOnly {
		options = append(options, "IdentitiesOnly=yes")
	}
	if e.Timeout > 0 {
		options = append(options, "ConnectTimeout="+strconv.Itoa(e.Timeout))
	}
	if e.IgnoreHostKeys || e.NoHostKeys {
		options = append(options, "StrictHostKeyChecking=no")
	}
	if e.NoHostKeys {
		options = append(options, "UserKnownHostsFile=/dev/null")
	} else if e.KnownHosts != "" {
		options = append(options, "UserKnownHostsFile="+quote(from.locate(e.KnownHosts)))
	}
	for _, option := range e.Options {
		// Salt passes them through a shell's quoting, so a ProxyCommand is written in quotes.
		words, err := shellwords.Split(option)
		if err != nil {
			return nil, fmt.Errorf("ssh_options: %w", err)
		}
		options = append(options, strings.Join(words, " "))
	}
	return options, nil
}
