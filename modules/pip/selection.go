package pip

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/cmd"
	"gosalt/modules/cp"
	"gosalt/modules/file"
)

// Selection holds the arguments that name packages.
type Selection struct {
	Packages Requirements `salt:"pkgs" doc:"The packages, each a name with any conditions on its version, a path or a URL."`
	Files    cmd.Keywords `salt:"requirements" doc:"Requirements files: paths, or salt:// URLs."`
	Environment
	Saltenv string `salt:"saltenv" doc:"The environment of the salt:// URLs."`

	// Salt dropped these: a staged file is the user's anyway, and pip needs no activated environment.
	_ args.Inert `salt:"no_chown|activate"`
}

// starter runs a command of pip. A state wants an error for its status, and a function the status itself.
type starter func(host.Command) error

func (s Selection) uninstall(
	ctx context.Context, env *minion.Env, h host.Host, sources Sources, start starter, extra ...string,
) error {
	return s.run(ctx, env, h, sources, append([]string{"uninstall", "--yes"}, extra...), "", start)
}

// All returns the packages, with the lines of the files.
func (s Selection) All(ctx context.Context, env *minion.Env) (Requirements, error) {
	all := slices.Clone(s.Packages)
	for _, location := range s.Files {
		text, err := s.read(ctx, env, location)
		if err != nil {
			return nil, err
		}
		all = append(all, listed(text)...)
	}
	return all, nil
}

func (s Selection) read(ctx context.Context, env *minion.Env, location string) (string, error) {
	if !strings.Contains(location, "://") && !strings.HasPrefix(location, "/") {
		location = string(cmp.Or(s.Cwd, "/").Join(location))
	}
	content, err := cp.Fetch(ctx, env.In(s.Saltenv), location)
	if err != nil {
		return "", fmt.Errorf("requirements: %w", err)
	}
	return cp.Load(content)
}

// run gives pip the selection. URLs, which may hold passwords, and files that pip cannot reach join lines
// in a private file.
func (s Selection) run(ctx context.Context, env *minion.Env, h host.Host, sources Sources, words []string, lines string, start starter) (err error) {
	for _, location := range s.Files {
		if !strings.Contains(location, "://") {
			words = append(words, "--requirement="+location)
			continue
		}
		text, err := s.read(ctx, env, location)
		if err != nil {
			return err
		}
		lines += strings.TrimPrefix(text, "\ufeff") + "\n"
	}
	operands := []string{"--"}
	for _, requirement := range s.Packages {
		if strings.Contains(string(requirement), "://") {
			lines += string(requirement) + "\n"
		} else {
			operands = append(operands, string(requirement))
		}
	}
	if lines != "" {
		var path host.Path
		if path, err = s.stage(h, lines); err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, h.Remove(path)) }()
		words = append(words, "--requirement="+string(path))
	}
	command, err := s.command(h, slices.Concat([]string{"-m", "pip"}, words, operands)...)
	if err != nil {
		return err
	}
	command.Env = append(command.Env, sources.environ()...)
	defer minion.Remember[memory](env).listings.Clear()
	return start(command)
}

func (s Selection) stage(h host.Host, lines string) (host.Path, error) {
	attrs, err := file.Ownership{User: s.User}.Attrs(h)
	if err != nil {
		return "", err
	}
	attrs.Mode = new(host.Mode(0o600))
	path := host.Path("/tmp/.gosalt-requirements-" + rand.Text())
	return path, h.PutFile(path, host.Bytes(lines), attrs)
}
