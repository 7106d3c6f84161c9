package apache

import (
	"context"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
)

// Part is a kind of thing that is switched on and off. Its value ends the name of the programs, as in a2enmod.
type Part string

// The parts.
const (
	Module Part = "mod"
	Site   Part = "site"
	Conf   Part = "conf"
)

// Noun is the word in the names of Salt's states, and in a2query's messages.
func (p Part) Noun() string {
	if p == Module {
		return "module"
	}
	return string(p)
}

// Enabled holds those that are switched on.
func (p Part) Enabled() record.Kind[struct{}] {
	return record.Kind[struct{}]{Name: "Apache " + p.Noun(), List: p.list, Stock: setOf(strings.Fields(p.stock())), Prunable: true}
}

func (p Part) list(ctx context.Context, env *minion.Env) (map[string]struct{}, error) {
	if p.isSUSE(env.View()) {
		listing, err := tool.Ask(ctx, env.View(), tool.Command("a2enmod", "-l"))
		return setOf(strings.Fields(listing)), err
	}
	listing, err := tool.Ask(ctx, env.View(), tool.Command("a2query", "-"+string(p[0])))
	if err != nil && !tool.Said(err, "No "+p.Noun()+" matches") {
		return nil, err
	}
	enabled := map[string]struct{}{}
	for line := range strings.Lines(listing) {
		name, _, _ := strings.Cut(line, " (")
		enabled[name] = struct{}{}
	}
	return enabled, nil
}

// isSUSE is about programs of the same names that only edit a list in /etc/sysconfig/apache2.
func (p Part) isSUSE(view host.FileView) bool {
	_, err := view.Stat("/etc/sysconfig/apache2")
	return p == Module && err == nil
}

// stock is what Debian's package enables.
func (p Part) stock() string {
	switch p {
	case Site:
		return "000-default"
	case Conf:
		return "charset localized-error-pages other-vhosts-access-log security serve-cgi-bin"
	}
	return `access_compat alias auth_basic authn_core authn_file authz_core authz_host authz_user autoindex deflate dir
		env filter mime mpm_event negotiation reqtimeout setenvif status`
}

func setOf(names []string) map[string]struct{} {
	set := map[string]struct{}{}
	for _, name := range names {
		set[name] = struct{}{}
	}
	return set
}

// Name is that of one module, site or piece of configuration.
type Name string

// DecodeArg refuses what a2enmod would take for a pattern, a path or an option.
func (n *Name) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	if err != nil {
		return err
	}
	text = strings.TrimSuffix(strings.TrimSuffix(text, ".load"), ".conf")
	if text == "" || text[0] == '-' || strings.ContainsAny(text, "*?[{\\/'\" \t\n") {
		return args.Mismatch("one name, without a pattern or a path", given)
	}
	*n = Name(text)
	return nil
}

// Actual returns the name under which Debian has what is asked for: the site default is 000-default, and
// with threads a2enmod takes cgid for cgi.
func (p Part) Actual(ctx context.Context, env *minion.Env, name Name) (Name, error) {
	switch {
	case p == Site && name == "default":
		if _, err := env.View().Stat(p.file("default")); err != nil {
			return "000-default", nil
		}
	case p == Module && name == "cgi" && !p.isSUSE(env.View()):
		enabled, err := p.Enabled().All(ctx, env)
		if err != nil {
			return "", err
		}
		_, hasCGI := enabled["cgi"]
		_, hasEvent := enabled["mpm_event"]
		_, hasWorker := enabled["mpm_worker"]
		if !hasCGI && (hasEvent || hasWorker) {
			return "cgid", nil
		}
	}
	return name, nil
}

// Enable also enables what a module depends on.
func (p Part) Enable(ctx context.Context, h host.Host, name Name) error {
	needed, err := p.closure(h, name)
	if err != nil {
		return err
	}
	p.keep(ctx, h)
	return p.Enabled().Become(ctx, h, needed, func(ctx context.Context, h host.Host) error {
		_, err := tool.Run(ctx, h, tool.Command("a2en"+string(p), string(name)))
		return err
	})
}

// Disable must follow CheckDisabling. Without --force, Debian's a2dismod waits for an answer about a module
// such as autoindex; with it, it takes the dependants along.
func (p Part) Disable(ctx context.Context, h host.Host, name Name) error {
	command := tool.Command("a2dis"+string(p), "--force", string(name))
	if p.isSUSE(h) {
		command = tool.Command("a2dismod", string(name))
	}
	p.keep(ctx, h)
	gone := map[string]*struct{}{string(name): nil}
	return p.Enabled().Become(ctx, h, gone, func(ctx context.Context, h host.Host) error {
		_, err := tool.Run(ctx, h, command)
		return err
	})
}

// keep names what the programs write, for gosalt undo: the links, and Debian's notes of who has set them.
func (p Part) keep(ctx context.Context, h host.Host) {
	if p.isSUSE(h) {
		host.KeepPaths(ctx, h, "/etc/sysconfig/apache2")
		return
	}
	host.KeepPaths(ctx, h, p.links(), host.Path("/var/lib/apache2").Join(p.Noun()))
}
