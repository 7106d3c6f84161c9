package virtualenv

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/modules/pip"
	"gosalt/states"
)

func (m *Managed) thing() host.Thing { return host.Thing{Kind: "virtualenv", Name: string(m.Name)} }

func (m *Managed) planNew(ctx context.Context, env *states.Env, clears bool) (states.Plan, error) {
	// A requirements file that is missing must not cost an environment that works.
	if _, err := m.installation().All(ctx, env.Env); err != nil {
		return states.Plan{}, err
	}
	changes := value.NewDict().With("new", value.Str(m.Name))
	preview := states.Report{Comment: fmt.Sprintf("Virtualenv %s is set to be created", m.Name), Changes: changes}
	done := "Created new virtualenv"
	if clears {
		if !m.has(env.View(), "pyvenv.cfg") && !m.has(env.View(), "bin/activate") && !env.Journal.Unfinished(env.View(), m.thing()) {
			return states.Plan{}, fmt.Errorf("%s has a Python but is no virtual environment, so clear does not empty it", m.Name)
		}
		preview.Comment = fmt.Sprintf("Virtualenv %s is set to be cleared", m.Name)
		done = "Cleared existing virtualenv"
	}
	argv := m.creation(env.View(), clears)
	// A simulated node lists only some of its programs.
	if _, found := host.Which(env.View(), argv[0]); !found && !env.View().RunMode().IsOffline() {
		return states.Blocked(preview, host.Missing("could not find %s to make the virtualenv with", argv[0]))
	}
	return states.Plan{Preview: preview, Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		if err := m.create(ctx, env, h, argv, clears); err != nil {
			return states.Report{}, err
		}
		return states.Report{Comment: done, Changes: changes}, m.fill(ctx, env, h, changes)
	}}, nil
}

func (m *Managed) has(view host.FileView, name string) bool {
	_, err := view.Lstat(m.Name.Join(name))
	return err == nil
}

// create also completes an environment that is half made, since both programs write over what they find.
func (m *Managed) create(ctx context.Context, env *states.Env, h host.Host, argv []string, clears bool) error {
	host.KeepWhole(ctx, h, m.Name, ".")
	if err := env.Journal.Begin(h, m.thing()); err != nil {
		return err
	}
	command := host.Command{Argv: argv, Dir: "/", User: m.User, Group: m.Group, Env: m.MoreVars, MergeStderr: true}
	err := m.attempt(env).Guard(ctx, h, string(m.Name), func() error {
		return pip.MakeEnvironment(ctx, h, m.Name, command, func() error { return m.foresee(h, clears) })
	})
	if err != nil {
		return err
	}
	return env.Journal.Finish(h, m.thing())
}

// creation returns the command that makes the environment.
func (m *Managed) creation(view host.View, clears bool) []string {
	program := cmp.Or(m.Program, "virtualenv")
	_, found := host.Which(view, program)
	argv := []string{program}
	add := func(due bool, word string) {
		if due {
			argv = append(argv, word)
		}
	}
	switch name := path.Base(program); {
	case program == "venv", strings.HasPrefix(name, "pyvenv"), m.Program == "" && !found:
		argv = []string{cmp.Or(m.Python, "python3"), "-m", "venv"}
	case strings.HasPrefix(name, "python"), strings.HasPrefix(name, "pypy"):
		argv = []string{program, "-m", "venv"}
	default:
		add(m.Python != "", "--python="+m.Python)
		add(m.NeverDownload, "--never-download")
		for _, dir := range m.ExtraSearchDir {
			add(true, "--extra-search-dir="+dir)
		}
	}
	add(m.SystemPackages, "--system-site-packages")
	add(clears, "--clear")
	add(m.Prompt != "", "--prompt="+m.Prompt)
	return append(argv, string(m.Name))
}

// foresee writes the files by which later states know an environment. It shows none of the system's packages,
// which only its Python could list.
func (m *Managed) foresee(h host.Host, clears bool) error {
	owner, err := file.Ownership{User: m.User, Group: m.Group}.Attrs(h)
	if err != nil {
		return err
	}
	if clears {
		if err := h.Remove(m.Name); err != nil {
			return err
		}
	}
	if err := host.MakeDirs(h, m.Name.Join("bin"), owner); err != nil {
		return err
	}
	if !m.has(h, "lib") {
		if err := host.MakeDirs(h, m.Name.Join("lib/python3/site-packages"), owner); err != nil {
			return err
		}
	}
	if err := h.PutFile(m.Name.Join("pyvenv.cfg"), host.Bytes("include-system-site-packages = false\n"), owner); err != nil {
		return err
	}
	owner.Mode = new(host.Mode(0o755))
	for _, program := range []string{"python", "python3", "pip", "pip3"} {
		if err := h.PutFile(m.Name.Join("bin/"+program), host.Bytes(nil), owner); err != nil {
			return err
		}
	}
	return nil
}
