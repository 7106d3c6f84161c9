package mount

import (
	"crypto/rand"
	"errors"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/modules/cmd"
)

// cutSecret splits an option into what anyone may see, which can be nothing, and its password or key.
func cutSecret(option string) (public, secret string, found bool) {
	switch key, text, _ := strings.Cut(option, "="); key {
	case "password", "pass", "passwd", "password2", "pass2", "secret", "passphrase_passwd":
		return "", text, true
	case "user", "username":
		return strings.Cut(option, "%")
	}
	return option, "", false
}

// public returns the options without their secrets.
func (o Options) public() Options {
	var public Options
	for _, option := range o {
		if shown, _, _ := cutSecret(option); shown != "" {
			public = append(public, shown)
		}
	}
	return public
}

func (o Options) secrets() []string {
	var secrets []string
	for _, option := range o {
		if _, secret, found := cutSecret(option); found {
			secrets = append(secrets, secret)
		}
	}
	return secrets
}

func (e Entry) hasLogin() bool {
	return strings.Contains(e.Device, "@") && regexp.MustCompile(`:[^/@]+@`).MatchString(e.Device)
}

// hasSecret is false for an empty password, with which a guest logs in.
func (e Entry) hasSecret() bool { return strings.Join(e.Options.secrets(), "") != "" || e.hasLogin() }

// discreetly calls run with a command that mounts e, and that has no secret in its arguments.
func discreetly(h host.Host, e Entry, run func(host.Command) error) error {
	secrets := e.Options.secrets()
	public := e
	public.Options = e.Options.public()
	hasLogin := e.hasLogin()
	fstype := e.GuessedType()
	// mount hands the options on to a type's helper as arguments, so there they must take the helper's own way.
	forHelper := len(secrets) == 1 && !hasLogin && cmd.Which(h, "mount."+fstype) != ""
	switch {
	case len(secrets) == 0 && !hasLogin:
		return run(mountCommand(e))
	case forHelper && (fstype == "cifs" || fstype == "smb3"):
		command := mountCommand(public)
		command.Env = []string{"PASSWD=" + secrets[0]}
		return run(command)
	case forHelper && fstype == "ceph":
		public.Options = append(public.Options, "secretfile=/dev/stdin")
		command := mountCommand(public)
		command.Stdin = secrets[0]
		return run(command)
	}
	return throughTable(h, e, run)
}

// throughTable has mount read the entry from a table that only its owner can read. mount takes no pipe for one.
func throughTable(h host.Host, e Entry, run func(host.Command) error) error {
	if e.Device == "" || e.Type == "" {
		return errors.New("a mount with a password needs its device and fstype")
	}
	table := host.Path("/run").Join(".gosalt-fstab-" + rand.Text())
	argv := []string{"mount", "--fstab", string(table), "--target", e.Point}
	if i := slices.Index(e.Options, "remount"); i >= 0 {
		e.Options = slices.Concat(e.Options[:i], e.Options[i+1:])
		argv = append(argv, "-o", "remount")
	}
	if err := h.PutFile(table, host.Bytes(e.line()+"\n"), host.Attrs{Mode: new(host.Mode(0o600))}); err != nil {
		return err
	}
	err := run(tool.Command(argv...))
	return errors.Join(err, h.Remove(table))
}
