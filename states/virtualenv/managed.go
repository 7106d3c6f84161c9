package virtualenv

import (
	"context"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/cmd"
	"gosalt/modules/pip"
	"gosalt/states"
)

type Managed struct {
	Name           host.Path    `salt:"name,required" doc:"The environment's directory."`
	Program        string       `salt:"venv_bin" doc:"The virtualenv program, or venv or an interpreter for Python's own module; by default virtualenv if that is installed."`
	Python         string       `salt:"python" doc:"The Python to base it on."`
	SystemPackages bool         `salt:"system_site_packages" doc:"Let it see that Python's packages."`
	Clear          bool         `salt:"clear" doc:"Make it anew on every run."`
	Prompt         string       `salt:"prompt" doc:"What a shell shows while it is active."`
	ExtraSearchDir cmd.Keywords `salt:"extra_search_dir" doc:"Directories in which virtualenv looks for the wheels of pip and setuptools."`
	NeverDownload  bool         `salt:"never_download" doc:"Keep virtualenv from downloading those."`

	User     string          `salt:"user" doc:"The user who makes and owns it."`
	Group    string          `salt:"group" doc:"The group to run its commands as."`
	Cwd      host.Path       `salt:"cwd" doc:"The directory to run pip in."`
	EnvVars  cmd.Environment `salt:"env_vars" doc:"Variables to set for pip."`
	MoreVars cmd.Environment `salt:"env" doc:"Variables to set for virtualenv too."`

	Files           cmd.Keywords     `salt:"requirements" doc:"Requirements files to install: paths, or salt:// URLs."`
	Packages        pip.Requirements `salt:"pip_pkgs" doc:"Packages to install."`
	NoDeps          bool             `salt:"no_deps" doc:"Leave dependencies out."`
	Upgrade         bool             `salt:"pip_upgrade" doc:"Take the newest versions that are allowed."`
	IgnoreInstalled bool             `salt:"pip_ignore_installed" doc:"Write over what is installed."`
	ExistsAction    string           `salt:"pip_exists_action" doc:"What to do with a checkout that is in the way: s, i, w or b, as pip has them."`
	NoCacheDir      bool             `salt:"pip_no_cache_dir" doc:"Use no cache."`
	CacheDir        string           `salt:"pip_cache_dir" doc:"The directory of pip's cache."`
	pip.Sources

	_ args.Unsupported `salt:"pip_download|pip_download_cache|process_dependency_links|upgrade"`
	// Salt hands these to cmd.run_all.
	_ args.Unsupported `salt:"clean_env|prepend_path|success_retcodes|success_stdout|success_stderr|stdin|bg"`
	_ args.Inert       `salt:"distribute|use_vt|pip|symlinks|output_loglevel|no_chown"`
}

func (m *Managed) installation() pip.Installation {
	environment := pip.Environment{BinEnv: string(m.Name), User: m.User, Group: m.Group, Cwd: m.Cwd, EnvVars: m.EnvVars, MoreVars: m.MoreVars}
	return pip.Installation{
		Selection: pip.Selection{Packages: m.Packages, Files: m.Files, Environment: environment}, Sources: m.Sources,
		NoDeps: m.NoDeps, Upgrade: m.Upgrade, IgnoreInstalled: m.IgnoreInstalled, ExistsAction: m.ExistsAction,
		NoCacheDir: m.NoCacheDir, CacheDir: m.CacheDir,
	}
}

func (m *Managed) attempt(env *states.Env) pip.Attempt {
	return pip.Attempt{Installation: m.installation(), Env: env.Env, Journal: env.Journal}
}

func (m *Managed) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	if err := host.CheckLinks(env.View(), m.Name); err != nil {
		return states.Plan{}, err
	}
	python, err := host.OrAbsent(env.View().Stat(m.Name.Join("bin/python")))
	if err != nil {
		return states.Plan{}, err
	}
	// Its Python comes long before its pip.
	if python.Kind == host.Absent || m.Clear || env.Journal.Unfinished(env.View(), m.thing()) {
		return m.planNew(ctx, env, m.Clear && python.Kind != host.Absent)
	}
	const exists = "virtualenv exists"
	_, needed, err := m.survey(ctx, env, env.View())
	if err != nil {
		return states.Plan{}, err
	}
	if !needed {
		return states.Unchanged(exists), nil
	}
	return states.Plan{
		Preview: states.Report{Comment: fmt.Sprintf("Packages are set to be installed in virtualenv %s", m.Name), Changes: value.NewDict().With("packages", value.Bool(true))},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			report := states.Report{Comment: exists, Changes: value.NewDict()}
			return report, m.fill(ctx, env, h, report.Changes)
		},
	}, nil
}

func (m *Managed) survey(ctx context.Context, env *states.Env, view host.View) (installed pip.Installed, needed bool, err error) {
	if m.Packages == nil && m.Files == nil {
		return nil, false, nil
	}
	if installed, err = m.attempt(env).Survey(ctx, view); err != nil {
		return nil, false, err
	}
	needed, err = m.installation().Needed(ctx, env.Env, installed)
	return installed, needed, err
}

// fill installs the packages, and adds those whose versions have changed to changes.
func (m *Managed) fill(ctx context.Context, env *states.Env, h host.Host, changes *value.Dict) error {
	before, needed, err := m.survey(ctx, env, h)
	if err != nil || !needed {
		return err
	}
	written, err := m.attempt(env).Install(ctx, h, before)
	var added, replaced []string
	for _, now := range written {
		old, existed := before.Find(now.Name)
		if !existed || old.Version != now.Version {
			added = append(added, now.String())
		}
		if existed && old.Version != now.Version {
			replaced = append(replaced, old.String())
		}
	}
	if added != nil {
		changes.With("packages", value.NewDict().With("new", value.Strings(added)).With("old", value.Strings(replaced)))
	}
	return err
}
