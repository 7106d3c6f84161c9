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

// Modules are those that are enabled.
func Modules() record.Kind[struct{}] {
	return record.Kind[struct{}]{Name: "Apache module", List: listModules, Stock: stock()}
}

func listModules(ctx context.Context, env *minion.Env) (map[string]struct{}, error) {
	listing, err := tool.Ask(ctx, env.View(), tool.Command("a2query", "-m"))
	if err != nil && !tool.Said(err, "No module matches") {
		return nil, err
	}
	enabled := map[string]struct{}{}
	for line := range strings.Lines(listing) {
		name, _, _ := strings.Cut(line, " ")
		enabled[name] = struct{}{}
	}
	return enabled, nil
}

// stock is what Debian's package enables.
func stock() map[string]struct{} {
	return map[string]struct{}{
		"access_compat": {}, "alias": {}, "auth_basic": {}, "authn_core": {}, "authn_file": {}, "authz_core": {},
		"authz_host": {}, "authz_user": {}, "autoindex": {}, "deflate": {}, "dir": {}, "env": {}, "filter": {},
		"mime": {}, "mpm_event": {}, "negotiation": {}, "reqtimeout": {}, "setenvif": {}, "status": {},
	}
}

// Name is that of one module.
type Name string

// DecodeArg refuses what a2enmod would take for a pattern or a path.
func (n *Name) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	if err != nil {
		return err
	}
	text = strings.TrimSuffix(strings.TrimSuffix(text, ".load"), ".conf")
	if text == "" || strings.ContainsAny(text, "*?[{\\/ \t\n") {
		return args.Mismatch("the name of one module", given)
	}
	*n = Name(text)
	return nil
}

// Enable also enables what the module depends on.
func (n Name) Enable(ctx context.Context, h host.Host) error {
	needed, err := n.closure(h)
	if err != nil {
		return err
	}
	return Modules().Become(ctx, h, needed, func(ctx context.Context, h host.Host) error {
		_, err := tool.Run(ctx, h, tool.Command("a2enmod", "--", string(n)))
		return err
	})
}

// Disable must follow CheckUnneeded. Without --force, a2dismod waits for an answer about a module such as
// autoindex; with it, it takes the dependants along.
func (n Name) Disable(ctx context.Context, h host.Host) error {
	_, err := tool.Run(ctx, h, tool.Command("a2dismod", "--force", "--", string(n)))
	return err
}
