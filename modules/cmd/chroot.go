package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
)

// Chroot is a folder that a command sees as /.
type Chroot struct {
	Root host.Path
	// Binds are folders of the node that the command sees at the same path.
	Binds []host.Path
}

// Run gives line to the folder's own shell. The mounts and processes are those of a namespace, so none of them
// outlasts the command, even if gosalt is killed.
func (c Chroot) Run(ctx context.Context, h host.Host, options Options, line string) (Outcome, error) {
	if options.Group != "" && options.Runas == "" {
		return Outcome{}, errors.New("in a chroot, group needs runas")
	}
	root, err := h.Resolve(c.Root)
	if err != nil {
		return Outcome{}, fmt.Errorf("root: %w", err)
	}
	if info, _ := h.Stat(root); info.Kind != host.Dir {
		return Outcome{}, host.Missing("the root %s is no directory", c.Root)
	}
	script, err := c.mounts(h, root)
	if err != nil {
		return Outcome{}, err
	}
	argv := strings.Fields("unshare --mount --propagation=private --pid --fork --kill-child /bin/sh -ec")
	argv = append(argv, script+`"$@"`, "sh", "chroot")
	if options.Runas != "" {
		argv = append(argv, strings.TrimSuffix("--userspec="+options.Runas+":"+options.Group, ":"))
		// The accounts are the folder's, and entering it takes root, whatever the state's own runas.
		options.Runas = "root"
		options.Group = ""
	}
	argv = append(argv, string(root), cmp.Or(options.Shell.Shell, shellOf(h, root)), "-c", line)
	return options.Exec(ctx, h, argv)
}

// mounts returns the lines that bring the node's folders in. Of the kernel's, it leaves out those that root lacks.
func (c Chroot) mounts(view host.View, root host.Path) (string, error) {
	var script strings.Builder
	mount := func(how string, folder host.Path) bool {
		point := root.Join(string(folder))
		// A link would lead out of root.
		resolved, _ := view.Resolve(point)
		if info, _ := view.Lstat(point); info.Kind != host.Dir || resolved != point {
			return false
		}
		fmt.Fprintf(&script, "mount %s %s %s\n", how, shellwords.Quote(string(folder)), shellwords.Quote(string(point)))
		return true
	}
	mount("--rbind", "/dev")
	mount("-t proc", "/proc")
	mount("--rbind", "/sys")
	for _, folder := range c.Binds {
		if !mount("--bind", folder) {
			return "", host.Missing("binds: %s is no directory", root.Join(string(folder)))
		}
	}
	return script.String(), nil
}

func shellOf(view host.View, root host.Path) string {
	if info, _ := view.Stat(root.Join("bin/bash")); info.Kind == host.File {
		return "/bin/bash"
	}
	return "/bin/sh"
}

type runChroot struct {
	Root host.Path `salt:"root,required" doc:"The directory. It gets the node's /dev, /proc and /sys while the command runs."`
	Cmd  []string  `salt:"cmd,required" doc:"The command line, for the directory's own shell."`
	Options
	Binds    []host.Path `salt:"binds" doc:"More directories of the node to mount in it, at the same path."`
	Template string      `salt:"template" doc:"The engine that renders the command line first, such as jinja."`
	Saltenv  string      `salt:"saltenv" doc:"The environment that the template imports from."`

	_ args.Inert       `salt:"python_shell"`
	_ args.Unsupported `salt:"pillar|pillarenv"`
}

func (r runChroot) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	line, err := RenderLine(ctx, env.In(r.Saltenv), r.Template, strings.Join(r.Cmd, " "))
	if err != nil {
		return nil, err
	}
	outcome, err := Chroot{Root: r.Root, Binds: r.Binds}.Run(ctx, h, r.Options, line)
	if err != nil {
		return nil, err
	}
	r.remember(env, outcome)
	return outcome.Dict(), nil
}
