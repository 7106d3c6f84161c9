package node

import (
	"context"
	"slices"
	"strings"
	"sync"

	"gosalt/internal/host"
	"gosalt/internal/minion/journal"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/source/config"
)

// withSaltCall is a host on which an author's commands find salt-call, as they do under Salt.
type withSaltCall struct {
	host.Host
	// dir returns the folder to add to PATH, or "". It writes the program at its first call.
	dir func() host.Path
}

func offerSaltCall(h host.Host, settings *config.Config) host.Host {
	if !h.RunMode().IsReal() {
		return h
	}
	return &withSaltCall{h, sync.OnceValue(func() host.Path {
		if _, installed := host.Which(h, "salt-call"); installed {
			return ""
		}
		dir := settings.StateDir().Join("bin")
		script := "#!/bin/sh\nexec " + shellwords.Join(settings.Recall()) + " \"$@\"\n"
		if written, _ := host.ReadFile(h, dir.Join("salt-call")); string(written) == script {
			return dir
		}
		// For a user who cannot write there, the command says that there is no salt-call.
		private := host.Attrs{Mode: new(host.Mode(0o700))}
		if journal.MakeDir(h, dir.Dir()) != nil || host.MakeDirs(h, dir, private) != nil {
			return ""
		}
		if h.PutFile(dir.Join("salt-call"), host.Bytes(script), private) != nil {
			return ""
		}
		return dir
	})}
}

func (s *withSaltCall) Run(ctx context.Context, command host.Command) (host.Result, error) {
	if command.Authored || namesSaltCall(command) {
		command = s.offer(command)
	}
	return s.Host.Run(ctx, command)
}

// Probe may be part of a preview, which writes the program only for a command that names it.
func (s *withSaltCall) Probe(ctx context.Context, command host.Command) (host.Result, error) {
	if namesSaltCall(command) {
		command = s.offer(command)
	}
	return s.Host.Probe(ctx, command)
}

func namesSaltCall(command host.Command) bool {
	return slices.ContainsFunc(command.Argv, func(word string) bool { return strings.Contains(word, "salt-call") })
}

// offer leaves alone another user's command, and a PATH that the author has replaced.
func (s *withSaltCall) offer(command host.Command) host.Command {
	if command.CleanEnv || command.User != "" && command.User != "root" {
		return command
	}
	inherited, _ := host.Getenv(s, "PATH")
	search, given := host.Variable(command.Env, "PATH")
	if !given {
		search = inherited
	}
	if search == "" || command.User == "" && !strings.HasSuffix(search, inherited) || s.dir() == "" {
		return command
	}
	command.Env = append(slices.Clip(command.Env), "PATH="+search+":"+string(s.dir()))
	return command
}
