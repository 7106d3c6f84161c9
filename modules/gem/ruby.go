package gem

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
	"gosalt/modules/kit/sysconf"
)

// Ruby holds the arguments that choose an installation of Ruby.
type Ruby struct {
	Version string `salt:"ruby" doc:"Where the user has RVM or rbenv, the version of Ruby."`
	Program string `salt:"gem_bin" doc:"The path of the program gem."`
	User    string `salt:"user|runas" doc:"The user to run gem as."`
}

// place holds all that it takes to list the gems again.
func (r Ruby) place() string {
	var parts []string
	for _, part := range [][2]string{{"ruby=", r.Version}, {"gem_bin=", r.Program}, {"user=", r.User}} {
		if part[1] != "" && part[0]+part[1] != "user=root" {
			parts = append(parts, part[0]+part[1])
		}
	}
	return strings.Join(parts, ", ")
}

// RubyAt reads the Place of Gems.
func RubyAt(place string) Ruby {
	parts := strings.Split(place, ", ")
	var r Ruby
	r.Version, _ = host.Variable(parts, "ruby")
	r.Program, _ = host.Variable(parts, "gem_bin")
	r.User, _ = host.Variable(parts, "user")
	return r
}

// manager finds the program of RVM or rbenv, where Salt looks for it. It is empty if there is none.
func (r Ruby) manager(view host.View, name string) host.Path {
	root := host.Path("/usr/local").Join(name)
	if account, err := view.User(cmp.Or(r.User, "root")); err == nil && account.UID != 0 {
		root = host.Path(account.Home).Join("." + name)
	}
	program, _ := host.WhichIn(view, name, string(root.Join("bin")))
	return program
}

func (r Ruby) command(view host.View, words ...string) host.Command {
	command := host.Command{Argv: []string{cmp.Or(r.Program, "gem")}, Dir: "/", User: r.User}
	if rvm := r.manager(view, "rvm"); r.Program == "" && rvm != "" {
		command.Argv = []string{string(rvm), cmp.Or(r.Version, "default"), "do", "gem"}
	} else if rbenv := r.manager(view, "rbenv"); r.Program == "" && rbenv != "" {
		command.Argv = []string{string(rbenv), "exec", "gem"}
		command.Env = []string{"RBENV_ROOT=" + string(rbenv.Dir().Dir()), "RBENV_VERSION=" + r.Version}
	}
	// A URL with a password goes into a further file of settings, which gives a subcommand its arguments.
	var hidden []string
	for _, word := range words {
		if words[0] == "install" && login().MatchString(word) {
			hidden = append(hidden, word)
		} else {
			command.Argv = append(command.Argv, word)
		}
	}
	if hidden != nil {
		return r.withSettings(view, command, fmt.Sprintf("install: %q\n", strings.Join(hidden, " ")))
	}
	return command
}

// settingsFiles are the user's, of which gem takes the first that exists.
func (r Ruby) settingsFiles(view host.View) []host.Path {
	home, _ := host.Getenv(view, "HOME")
	if account, err := view.User(r.User); err == nil {
		home = account.Home
	}
	base := host.Path("/").Join(home)
	return []host.Path{base.Join(".gemrc"), base.Join(".config/gem/gemrc")}
}

// withSettings lays settings over the user's. Unless that file is named, gem reads and writes GEMRC in its place.
func (r Ruby) withSettings(view host.View, command host.Command, settings string) host.Command {
	files := r.settingsFiles(view)
	at := slices.IndexFunc(files, func(file host.Path) bool { return sysconf.Exists(view, file) })
	command.Argv = append(command.Argv, "--config-file="+string(files[max(at, 0)]))
	command.Env = append(command.Env, "GEMRC=/dev/stdin")
	command.Stdin = settings
	return command
}

func (r Ruby) ask(ctx context.Context, view host.View, words ...string) (string, error) {
	said, err := tool.Ask(ctx, view, r.command(view, words...))
	if missing, ok := errors.AsType[host.MissingError](err); ok && missing.Thing.Kind == host.UserThing {
		if _, noUser := view.User(r.User); noUser == nil {
			return "", fmt.Errorf("an earlier state of a dry run adds the user %s, so %w", r.User, host.ErrDeferred)
		}
	}
	return said, err
}

func (r Ruby) run(ctx context.Context, h host.Host, words ...string) (string, error) {
	return tool.Run(ctx, h, r.command(h, words...))
}

// Gem is an installed one. Only a simulation has one without a version.
type Gem struct {
	Versions []string `json:"versions,omitempty"`
	// Default is that of the versions which is part of Ruby, and cannot be removed.
	Default string `json:"default,omitempty"`
}

func (r Ruby) Gems() record.Kind[Gem] {
	list := func(ctx context.Context, env *minion.Env) (map[string]Gem, error) {
		listing, err := r.ask(ctx, env.View(), "list", "--local")
		return parseListing(listing), err
	}
	return record.Kind[Gem]{Name: "gem", Place: r.place(), List: list, Reverse: r.reverseGem}
}

// parseListing reads lines such as "json (2.7.1 x86_64-linux, default: 2.6.1)".
func parseListing(listing string) map[string]Gem {
	all := map[string]Gem{}
	for _, found := range regexp.MustCompile(`(?m)^(\S+) \((.+)\)\r?$`).FindAllStringSubmatch(listing, -1) {
		var gem Gem
		for entry := range strings.SplitSeq(found[2], ", ") {
			entry, isDefault := strings.CutPrefix(entry, "default: ")
			version, _, _ := strings.Cut(entry, " ")
			gem.Versions = append(gem.Versions, version)
			if isDefault {
				gem.Default = version
			}
		}
		all[found[1]] = gem
	}
	return all
}
