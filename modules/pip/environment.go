package pip

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/modules/cmd"
)

// Environment holds the arguments that choose a Python, and say how its pip is run.
type Environment struct {
	BinEnv   string          `salt:"bin_env|pip_bin" doc:"A virtual environment, or the path of a pip or python; by default python3."`
	User     string          `salt:"user" doc:"The user to run pip as."`
	Group    string          `salt:"group" doc:"The group to run it as."`
	Cwd      host.Path       `salt:"cwd" doc:"The directory to run it in."`
	EnvVars  cmd.Environment `salt:"env_vars" doc:"Variables to set for it."`
	MoreVars cmd.Environment `salt:"env" doc:"Further variables, which env_vars overrides."`

	_ args.Inert `salt:"use_vt|output_loglevel"`
}

// python returns the interpreter.
func (e Environment) python(view host.View) (host.Path, error) {
	name := cmp.Or(e.BinEnv, "python3")
	if dir, err := host.ParsePath(name); err == nil {
		if info, _ := view.Stat(dir); info.Kind == host.Dir {
			name = string(dir.Join("bin/python"))
		}
	}
	program, ok := host.Which(view, name)
	if !ok {
		return "", host.Missing("could not find %s to run pip with", name)
	}
	if !strings.HasPrefix(program.Base(), "pip") {
		return program, nil
	}
	if interpreter, ok := host.Which(view, interpreterOf(view, program)); ok && strings.HasPrefix(interpreter.Base(), "py") {
		return interpreter, nil
	}
	// A wrapper in shell stands beside its Python.
	return program.Dir().Join("python" + strings.TrimPrefix(program.Base(), "pip")), nil
}

// interpreterOf returns the program that a script's first line names, or "".
func interpreterOf(view host.FileView, script host.Path) string {
	content, err := view.Content(script)
	if err != nil {
		return ""
	}
	reader, err := content.Open()
	if err != nil {
		return ""
	}
	defer reader.Close()
	start, _ := io.ReadAll(io.LimitReader(reader, 256))
	line, _, _ := strings.Cut(strings.TrimPrefix(string(start), "#!"), "\n")
	name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "/usr/bin/env "), " ")
	return name
}

// checkAccount lets a simulation, which starts no pip, fail where a run would.
func (e Environment) checkAccount(view host.View) error {
	if e.User != "" {
		if _, err := view.User(e.User); err != nil {
			return err
		}
	}
	if e.Group == "" {
		return nil
	}
	_, err := view.Group(e.Group)
	return err
}

func (e Environment) command(view host.View, words ...string) (host.Command, error) {
	if err := e.checkAccount(view); err != nil {
		return host.Command{}, err
	}
	python, err := e.python(view)
	return host.Command{
		// Python imports from the folder that it starts in, so that must not be just any.
		Argv: append([]string{string(python)}, words...), Dir: cmp.Or(e.Cwd, "/"), User: e.User, Group: e.Group,
		Env: slices.Concat([]string{"PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_NO_INPUT=1"}, e.MoreVars, e.EnvVars),
	}, err
}

// searchPathScript also names the folders that the first installation will create.
const searchPathScript = `import site, sys
print("\n".join(sys.path + ([site.getusersitepackages()] if site.ENABLE_USER_SITE else []) + site.getsitepackages()))`

// searchPath returns the folders that hold packages. A virtual environment that stands alone takes no process.
func (e Environment) searchPath(ctx context.Context, env *minion.Env, view host.View) (folders []host.Path, err error) {
	command, err := e.command(view, "-c", searchPathScript)
	if err != nil {
		return nil, err
	}
	if folder := isolatedFolder(view, host.Path(command.Argv[0]).Dir().Dir()); folder != "" {
		return []host.Path{folder}, nil
	}
	known := &minion.Remember[memory](env).searchPaths
	key := fmt.Sprint(command.Argv[0], command.User, command.Env)
	if stored, ok := known.Load(key); ok {
		return stored.([]host.Path), nil
	}
	listing, err := tool.Ask(ctx, view, command)
	if err != nil && !errors.Is(err, tool.ErrGuessed) { // a simulated node starts without packages
		return nil, err
	}
	for line := range strings.SplitSeq(listing, "\n") {
		if folder, err := host.ParsePath(line); err == nil && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	known.Store(key, folders)
	return folders, nil
}

func isolatedFolder(view host.FileView, root host.Path) host.Path {
	settings, _ := host.ReadFile(view, root.Join("pyvenv.cfg"))
	if !strings.Contains(string(settings), "include-system-site-packages = false") {
		return ""
	}
	// On Red Hat's and SUSE's systems, virtualenv keeps compiled packages apart.
	if info, _ := view.Lstat(root.Join("lib64")); info.Kind == host.Dir {
		return ""
	}
	if versions, _ := view.ReadDir(root.Join("lib")); len(versions) == 1 {
		return root.Join("lib/" + versions[0].Name + "/site-packages")
	}
	return ""
}

// Place tells environments apart: it is the folder of a virtual one, or else the Python with its user.
func (e Environment) Place(view host.View) (string, error) {
	python, err := e.python(view)
	if err != nil {
		return "", err
	}
	root := python.Dir().Dir()
	if _, err := view.Stat(root.Join("pyvenv.cfg")); err == nil {
		return string(root), nil
	}
	if e.User == "" || e.User == "root" {
		return string(python), nil
	}
	return string(python) + " of " + e.User, nil
}

// Installed lists the environment's packages.
func (e Environment) Installed(ctx context.Context, env *minion.Env, view host.View) (Installed, error) {
	folders, err := e.searchPath(ctx, env, view)
	if err != nil {
		return nil, err
	}
	place, err := e.Place(view)
	if err != nil {
		return nil, err
	}
	return installedIn(ctx, env, view, place, folders)
}

func installedIn(ctx context.Context, env *minion.Env, view host.View, place string, folders []host.Path) (Installed, error) {
	installed, err := readFolders(env, view, folders)
	if err != nil {
		return nil, err
	}
	return installed.withForeseen(ctx, env, place)
}
