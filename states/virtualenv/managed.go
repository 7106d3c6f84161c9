package virtualenv

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/cmd"
	"gosalt/modules/pip"
	"gosalt/states"
)

// Managed is virtualenv.managed.
type Managed struct {
	Name           host.Path    `salt:"name,required" doc:"The environment's folder."`
	Program        string       `salt:"venv_bin" doc:"The virtualenv program, or venv for Python's own module; by default virtualenv if that is installed."`
	Python         string       `salt:"python" doc:"The Python to base it on."`
	SystemPackages bool         `salt:"system_site_packages" doc:"Let it see that Python's packages."`
	Clear          bool         `salt:"clear" doc:"Make it anew on every run."`
	Prompt         string       `salt:"prompt" doc:"What a shell shows while it is active."`
	ExtraSearchDir cmd.Keywords `salt:"extra_search_dir" doc:"Folders in which virtualenv looks for the wheels of pip and setuptools."`
	NeverDownload  bool         `salt:"never_download" doc:"Keep virtualenv from downloading those."`

	User    string          `salt:"user" doc:"The user who makes and owns it."`
	Cwd     host.Path       `salt:"cwd" doc:"The folder to run pip in."`
	EnvVars cmd.Environment `salt:"env_vars" doc:"Variables to set for pip."`

	Files           cmd.Keywords     `salt:"requirements" doc:"Requirements files to install: paths, or salt:// URLs."`
	Packages        pip.Requirements `salt:"pip_pkgs" doc:"Packages to install."`
	NoDeps          bool             `salt:"no_deps" doc:"Leave dependencies out."`
	Upgrade         bool             `salt:"pip_upgrade" doc:"Take the newest versions that are allowed."`
	IgnoreInstalled bool             `salt:"pip_ignore_installed" doc:"Write over what is installed."`
	ExistsAction    string           `salt:"pip_exists_action" doc:"What to do with a checkout that is in the way: s, i, w or b, as pip has them."`
	NoCacheDir      bool             `salt:"pip_no_cache_dir" doc:"Use no cache."`
	CacheDir        string           `salt:"pip_cache_dir" doc:"The folder of pip's cache."`
	pip.Sources

	_ args.Unsupported `salt:"pip_download|pip_download_cache|process_dependency_links"`
	_ args.Inert       `salt:"distribute|use_vt"`
}

func (m *Managed) installation() pip.Installation {
	environment := pip.Environment{BinEnv: string(m.Name), User: m.User, Cwd: m.Cwd, EnvVars: m.EnvVars}
	return pip.Installation{
		Selection: pip.Selection{Packages: m.Packages, Files: m.Files, Environment: environment}, Sources: m.Sources,
		NoDeps: m.NoDeps, Upgrade: m.Upgrade, IgnoreInstalled: m.IgnoreInstalled, ExistsAction: m.ExistsAction,
		NoCacheDir: m.NoCacheDir, CacheDir: m.CacheDir,
	}
}

func (m *Managed) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	if err := host.CheckLinks(env.View(), m.Name); err != nil {
		return states.Plan{}, err
	}
	python, err := host.OrAbsent(env.View().Stat(m.Name.Join("bin/python")))
	if err != nil {
		return states.Plan{}, err
	}
	if exists := python.Kind != host.Absent; !exists || m.Clear {
		return m.planNew(ctx, env, exists)
	}
	const exists = "virtualenv exists"
	if _, needed, err := m.survey(ctx, env, env.View()); err != nil || !needed {
		return states.Unchanged(exists), err
	}
	return states.Plan{
		Preview: states.Report{Comment: fmt.Sprintf("Packages are set to be installed in virtualenv %s", m.Name), Changes: value.NewDict().With("packages", value.Bool(true))},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			report := states.Report{Comment: exists, Changes: value.NewDict()}
			return report, m.fill(ctx, env, h, report.Changes)
		},
	}, nil
}

func (m *Managed) planNew(ctx context.Context, env *states.Env, exists bool) (states.Plan, error) {
	// A requirements file that is missing must not cost an environment that works.
	if _, err := m.installation().All(ctx, env.Env); err != nil {
		return states.Plan{}, err
	}
	pending, done := "created", "Created new virtualenv"
	if exists {
		pending, done = "cleared", "Cleared existing virtualenv"
	}
	changes := value.NewDict().With("new", value.Str(m.Name))
	return states.Plan{
		Preview: states.Report{Comment: fmt.Sprintf("Virtualenv %s is set to be %s", m.Name, pending), Changes: changes},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			argv := m.creation(h, exists)
			result, err := h.Run(ctx, host.Command{Argv: argv, Dir: "/", User: m.User, MergeStderr: true})
			if err == nil && result.Status != 0 {
				// Without its Python, the next run does not take what is half made for finished.
				err = cmp.Or(h.Remove(m.Name.Join("bin/python")), pip.Failure(argv[0], result))
			}
			if err != nil {
				return states.Report{}, err
			}
			return states.Report{Comment: done, Changes: changes}, m.fill(ctx, env, h, changes)
		},
	}, nil
}

// creation returns the command that makes the environment. It clears only a folder that is one.
func (m *Managed) creation(view host.View, exists bool) []string {
	program := cmp.Or(m.Program, "virtualenv")
	_, found := host.Which(view, program)
	argv := []string{program}
	add := func(due bool, word string) {
		if due {
			argv = append(argv, word)
		}
	}
	if program == "venv" || strings.HasPrefix(path.Base(program), "pyvenv") || m.Program == "" && !found {
		argv = []string{cmp.Or(m.Python, "python3"), "-m", "venv"}
	} else {
		add(m.Python != "", "--python="+m.Python)
		add(m.NeverDownload, "--never-download")
		for _, dir := range m.ExtraSearchDir {
			add(true, "--extra-search-dir="+dir)
		}
	}
	add(m.SystemPackages, "--system-site-packages")
	add(exists, "--clear")
	add(m.Prompt != "", "--prompt="+m.Prompt)
	return append(argv, string(m.Name))
}

func (m *Managed) survey(ctx context.Context, env *states.Env, view host.View) (installed pip.Installed, needed bool, err error) {
	if m.Packages == nil && m.Files == nil {
		return nil, false, nil
	}
	installation := m.installation()
	if installed, err = installation.Installed(ctx, env.Env, view); err == nil {
		needed, err = installation.Needed(ctx, env.Env, installed)
	}
	return installed, needed, err
}

// fill installs the packages, and adds those whose versions have changed to changes.
func (m *Managed) fill(ctx context.Context, env *states.Env, h host.Host, changes *value.Dict) error {
	before, needed, err := m.survey(ctx, env, h)
	if err != nil || !needed {
		return err
	}
	written, err := m.installation().Change(ctx, env.Env, h, before)
	var added, replaced []string
	for _, now := range written {
		old, existed := before.Find(now.Name)
		if old.Version != now.Version {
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
