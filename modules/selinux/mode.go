package selinux

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/sysconf"
)

const (
	enforceFile host.Path = "/sys/fs/selinux/enforce"
	configFile  host.Path = "/etc/selinux/config"
)

// Mode says whether the policy is enforced.
type Mode string

const (
	Enforcing  Mode = "Enforcing"
	Permissive Mode = "Permissive"
	Disabled   Mode = "Disabled"
)

func (m *Mode) DecodeArg(given value.Value) error {
	switch strings.ToLower(value.Text(given)) {
	case "enforcing", "enforce", "enforced", "1", "on", "true":
		*m = Enforcing
	case "permissive", "0", "off", "false":
		*m = Permissive
	case "disabled", "disable":
		*m = Disabled
	default:
		return errors.New("the mode is enforcing, permissive or disabled")
	}
	return nil
}

// Running returns the kernel's mode.
func Running(view host.View) Mode {
	flag, err := host.ReadFile(view, enforceFile)
	switch {
	case err != nil:
		return Disabled
	case strings.TrimSpace(string(flag)) == "0":
		return Permissive
	}
	return Enforcing
}

// readConfig gives each line that sets the mode its value, and the others nil.
func readConfig(env *minion.Env) (*sysconf.Table[*string], error) {
	return sysconf.Read(env, configFile, func(line string) *string {
		if text, sets := strings.CutPrefix(strings.TrimSpace(line), "SELINUX="); sets {
			return new(strings.Trim(text, `"' `))
		}
		return nil
	})
}

func setsMode(entry **string) bool { return *entry != nil }

// Configured returns the mode for the next boot, or "".
func Configured(env *minion.Env) (Mode, error) {
	config, err := readConfig(env)
	if err != nil {
		return "", err
	}
	var mode Mode
	if lines := config.Select(setsMode); len(lines) > 0 {
		_ = mode.DecodeArg(value.Str(*lines[0])) // an unknown word is as good as none
	}
	return mode, nil
}

// Until returns the mode that the kernel can be in until the next boot, where m is wanted.
func (m Mode) Until(running Mode) Mode {
	switch {
	case running == Disabled:
		return Disabled
	case m == Disabled:
		return Permissive
	}
	return m
}

// Check fails on a machine without a policy.
func (Mode) Check(view host.View) error {
	_, err := view.Stat(configFile)
	if errors.Is(err, fs.ErrNotExist) {
		return host.Missing("%s does not exist, so no SELinux policy is installed", configFile)
	}
	return err
}

// Set changes the running mode as far as it can, and the one for the next boot.
func (m Mode) Set(ctx context.Context, env *minion.Env, h host.Host) error {
	if running := Running(h); m.Until(running) != running {
		flag := map[Mode]string{Enforcing: "1", Permissive: "0"}[m.Until(running)]
		keepMode(ctx, h, running)
		foresee := func() error { return sysconf.Put(h, enforceFile, flag) }
		if _, err := tool.RunOrForesee(ctx, host.Foreseeing(h), command("setenforce", flag), foresee); err != nil {
			return err
		}
	}
	config, err := readConfig(env.On(h))
	if err != nil {
		return err
	}
	line := "SELINUX=" + strings.ToLower(string(m))
	if at := config.Index(setsMode); at >= 0 {
		config.Splice(at, at+1, line)
	} else {
		config.Append(line)
	}
	return config.Save(h)
}

type getEnforceCall struct{}

func (getEnforceCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return value.Str(Running(h)), nil
}

type getConfigCall struct{}

func (getConfigCall) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	mode, err := Configured(env.On(h))
	if mode == "" {
		return nil, err
	}
	return value.Str(mode), nil
}

type setEnforceCall struct {
	Mode Mode `salt:"mode,required" doc:"enforcing, permissive or disabled."`
}

func (c setEnforceCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	if err := c.Mode.Check(h); err != nil {
		return nil, err
	}
	if err := c.Mode.Set(ctx, env, h); err != nil {
		return nil, err
	}
	return value.Str(Running(h)), nil
}
