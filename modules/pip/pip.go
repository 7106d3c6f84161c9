// Package pip installs Python packages with pip, and reads what is installed from their metadata.
package pip

import (
	"context"
	"fmt"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/cmd"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[installCall]("pip.install", "Runs pip install, and returns its status and output."),
		modules.Define[listCall]("pip.list", "Maps the installed packages to their versions."),
		modules.Define[uninstallCall]("pip.uninstall", "Runs pip uninstall, and returns its status and output."),
		modules.Define[versionCall]("pip.version", "Returns pip's version, or nothing."),
	}
}

// outcome returns the status and the output of the command that run starts.
func outcome(ctx context.Context, env *minion.Env, h host.Host, run func(starter) error) (value.Value, error) {
	var result host.Result
	err := run(func(command host.Command) (err error) {
		result, err = h.Run(ctx, command)
		return err
	})
	if err != nil {
		return nil, err
	}
	*minion.Remember[minion.Retcode](env) = minion.Retcode(result.Status)
	return cmd.Outcome{PID: result.PID, Retcode: result.Status, Stdout: strings.TrimSpace(result.Stdout), Stderr: strings.TrimSpace(result.Stderr)}.Dict(), nil
}

type installCall struct{ Installation }

func (c *installCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return outcome(ctx, env, h, func(start starter) error { return c.install(ctx, env, h, start) })
}

type uninstallCall struct {
	Selection
	Sources
	ExtraArgs Words `salt:"extra_args" doc:"Further words for pip; a mapping gives an option and its value."`
}

func (c *uninstallCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return outcome(ctx, env, h, func(start starter) error {
		return c.uninstall(ctx, env, h, c.Sources, start, c.ExtraArgs...)
	})
}

type listCall struct {
	Prefix string `salt:"prefix" doc:"List only the names that start with this."`
	Environment
}

func (c *listCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	installed, err := c.Installed(ctx, env, h)
	versions := value.NewDict()
	for _, found := range installed.All() {
		if !strings.HasPrefix(normalName(found.Name), normalName(c.Prefix)) {
			continue
		}
		if found, err = found.Exact(h); err != nil {
			return nil, err
		}
		versions.With(found.Name, value.Str(found.Version))
	}
	return versions, err
}

type versionCall struct{ Environment }

func (c *versionCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	installed, err := c.Installed(ctx, env, h)
	if found, ok := installed.Find("pip"); ok {
		return value.Str(found.Version), nil
	}
	return value.None, err
}

// Upgrade is a package of which the sources have a newer version.
type Upgrade struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Latest  string `json:"latest_version"`
}

// Upgrades asks pip for them.
func (e Environment) Upgrades(ctx context.Context, view host.View, sources Sources) ([]Upgrade, error) {
	place, err := e.Place(view)
	if err != nil {
		return nil, err
	}
	if len(foreseenIn(view, place)) > 0 {
		return nil, fmt.Errorf("an earlier state changes the packages, so %w", host.ErrDeferred)
	}
	command, err := e.command(view, "-B", "-m", "pip", "list", "--outdated", "--exclude-editable", "--no-cache-dir", "--format=json")
	if err != nil {
		return nil, err
	}
	sources.Log = ""
	command.Env = append(command.Env, sources.environ()...)
	return tool.AskJSON[[]Upgrade](ctx, view, command)
}
