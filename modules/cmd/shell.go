package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gosalt/internal/host"
)

// Shell says where, as whom and how a command line runs. A state's guards take these arguments from
// the state, whatever its function, but user and group only from a state that runs a command.
type Shell struct {
	Cwd             host.Path     `salt:"cwd" doc:"The directory to run in; by default the user's home."`
	Runas           string        `salt:"runas|user" doc:"The user to run as, with that user's login environment."`
	Group           string        `salt:"group" doc:"The group to run as."`
	Shell           string        `salt:"shell" doc:"The shell; by default $SHELL, or else /bin/sh."`
	Env             Environment   `salt:"env" doc:"Variables to set: a mapping, or a list of mappings. Their values are not expanded."`
	PrependPath     string        `salt:"prepend_path" doc:"Directories to put at the front of PATH."`
	Timeout         time.Duration `salt:"timeout" doc:"The seconds after which the command is killed."`
	Umask           *host.Mode    `salt:"umask" doc:"The umask of the command."`
	SuccessRetcodes Retcodes      `salt:"success_retcodes" doc:"Further exit statuses that count as success."`
}

// Command returns the command that gives line to the shell. Probe also adds the login environment of Runas.
func (s Shell) Command(view host.View, line string) (host.Command, error) {
	command, err := s.program(view, s.shellArgv(view, line))
	command.Env = s.environment(view.Environ(), cLocale())
	return command, err
}

// Probe runs line as a guard. Its status is 0 for any of SuccessRetcodes, and 1 after a timeout.
func (s Shell) Probe(ctx context.Context, view host.View, line string) (host.Result, error) {
	command, err := Options{Shell: s}.command(ctx, view, s.shellArgv(view, line))
	if err != nil {
		return host.Result{}, err
	}
	result, err := view.Probe(ctx, command)
	if errors.Is(err, host.ErrTimeout) {
		result.Status = 1
		return result, nil
	}
	if s.Succeeded(result.Status) {
		result.Status = 0
	}
	return result, err
}

// Succeeded reports whether an exit status counts as success.
func (s Shell) Succeeded(status int) bool {
	return status == 0 || slices.Contains(s.SuccessRetcodes, status)
}

// Check returns an error if the folder, the user or the group is missing.
func (s Shell) Check(view host.View) error {
	_, err := s.program(view, nil)
	return err
}

func (s Shell) shellArgv(view host.View, line string) []string {
	return []string{cmp.Or(s.Shell, lookup(view.Environ(), "SHELL"), "/bin/sh"), "-c", line}
}

func (s Shell) program(view host.View, argv []string) (host.Command, error) {
	dir, err := s.directory(view)
	if err != nil {
		return host.Command{}, err
	}
	if s.Group != "" {
		if _, err := view.Group(s.Group); err != nil {
			return host.Command{}, fmt.Errorf("group: %w", err)
		}
	}
	return host.Command{Argv: argv, Dir: dir, User: s.Runas, Group: s.Group, Umask: s.Umask, Timeout: s.Timeout}, nil
}

func (s Shell) directory(view host.View) (host.Path, error) {
	home := lookup(view.Environ(), "HOME")
	if s.Runas != "" {
		user, err := view.User(s.Runas)
		if err != nil {
			return "", fmt.Errorf("runas: %w", err)
		}
		home = user.Home
	} else if home == "" {
		uid, _ := view.Self()
		user, _ := view.UserByID(uid) // a user without an entry starts in /
		home = user.Home
	}
	dir := cmp.Or(s.Cwd, host.Path("/").Join(home))
	if info, err := view.Stat(dir); err == nil && info.Kind == host.Dir {
		return dir, s.checkLinks(view)
	}
	if s.Cwd != "" {
		return "", host.Missing("Desired working directory \"%s\" is not available", s.Cwd)
	}
	return "/", nil
}

// checkLinks keeps another user's link from leading a command of root's into a folder which that user does not own.
func (s Shell) checkLinks(view host.View) error {
	if s.Cwd == "" || s.Runas != "" && s.Runas != "root" {
		return nil
	}
	if _, err := view.Resolve(s.Cwd); err != nil {
		return fmt.Errorf("cwd: %w", err)
	}
	return nil
}

// environment returns what to set on top of inherited: defaults, then the user's own variables.
func (s Shell) environment(inherited, defaults []string) []string {
	pairs := slices.Concat(defaults, s.Env)
	if s.PrependPath == "" {
		return pairs
	}
	path := s.PrependPath
	// An empty entry would put the working folder on PATH.
	if rest := cmp.Or(lookup(pairs, "PATH"), lookup(inherited, "PATH")); rest != "" {
		path += ":" + rest
	}
	return append(pairs, "PATH="+path)
}

// loginEnvironment returns what the profile of the command's user exports, since tools such as rbenv
// are on no other PATH. As in Salt, a profile that fails adds nothing.
func (s Shell) loginEnvironment(ctx context.Context, view host.View, command host.Command) []string {
	const marker = "\x00environment\x00"
	shell := s.shellArgv(view, "")[0]
	result, _ := view.Probe(ctx, host.Command{
		Argv: []string{shell, "-l", "-c", `printf '\0environment\0'; exec env -0`},
		Env:  []string{"PATH=/usr/local/bin:/usr/bin:/bin", "SHELL=" + shell}, CleanEnv: true,
		Dir: command.Dir, User: command.User, Timeout: time.Minute,
	})
	_, listing, _ := strings.Cut(result.Stdout, marker)
	return strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
}
