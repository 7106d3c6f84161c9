package ifupdown

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
)

type Link struct {
	Up bool `json:"up"`
	// Configured says that ifup has run for it, so that ifdown would act.
	Configured bool `json:"configured"`
}

// Links are the kernel's, and the aliases that ifup has configured.
func Links() record.Kind[Link] {
	stock := map[string]Link{"lo": {Up: true, Configured: true}, "eth0": {Up: true, Configured: true}}
	return record.Kind[Link]{Name: "network link", List: listLinks, Stock: stock}
}

func listLinks(ctx context.Context, env *minion.Env) (map[string]Link, error) {
	listing, err := tool.Ask(ctx, env.View(), tool.Command("ip", "-brief", "link"))
	if err != nil {
		return nil, err
	}
	links := map[string]Link{}
	for line := range strings.Lines(listing) {
		name, _, _ := strings.Cut(line, " ")
		name, _, _ = strings.Cut(name, "@")
		_, flags, _ := strings.Cut(strings.TrimRight(line, "> \n"), "<")
		links[name] = Link{Up: slices.Contains(strings.Split(flags, ","), "UP")}
	}
	state, err := tool.Ask(ctx, env.View(), tool.Command("ifquery", "--state"))
	switch {
	case errors.Is(err, fs.ErrNotExist) && len(env.View().Unforeseen()) == 0:
		return nil, host.Missing("ifupdown is not installed, so nothing would read %s; install that package", MainFile)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}
	for _, pair := range strings.Fields(state) {
		name, _, _ := strings.Cut(pair, "=")
		parent, _, _ := strings.Cut(name, ":")
		links[name] = Link{Up: links[parent].Up, Configured: true}
	}
	return links, nil
}

// Up runs ifup. A link that is in use without ifupdown is adopted: ifup would stop at an address that it already has.
func Up(ctx context.Context, h host.Host, name string, adopt bool) error {
	argv := []string{"ifup", name}
	if adopt {
		argv = []string{"ifup", "--ignore-errors", name}
	}
	return become(ctx, h, name, Link{Up: true, Configured: true}, argv)
}

// Down undoes as much of ifup as it can, even of one that failed.
func Down(ctx context.Context, h host.Host, name string) error {
	return become(ctx, h, name, Link{}, []string{"ifdown", "--force", "--ignore-errors", name})
}

// IsAlias reports whether a name such as eth0:1 labels addresses of another link. ip takes it for that link itself.
func IsAlias(name string) bool { return strings.Contains(name, ":") }

// Flushing is the command that removes the addresses of a link, or only those of an alias.
func Flushing(name string) []string {
	if parent, _, isAlias := strings.Cut(name, ":"); isAlias {
		return []string{"ip", "address", "flush", "dev", parent, "label", name}
	}
	return []string{"ip", "address", "flush", "dev", name, "scope", "global"}
}

// SwitchOff takes down a link that ifup has not configured.
func SwitchOff(ctx context.Context, h host.Host, name string) error {
	if IsAlias(name) {
		return become(ctx, h, name, Link{}, Flushing(name))
	}
	return become(ctx, h, name, Link{}, []string{"ip", "link", "set", "dev", name, "down"})
}

// Enslave adds a link to a bond, which takes it only while it is down.
func Enslave(ctx context.Context, h host.Host, name, bond string) error {
	if err := SwitchOff(ctx, h, name); err != nil {
		return err
	}
	return become(ctx, h, name, Link{Up: true}, []string{"ip", "link", "set", "dev", name, "master", bond})
}

// Joining is the command that puts a port into its bridge. It leaves one alone that is there.
func (p Port) Joining() []string {
	return []string{"ip", "link", "set", "dev", p.Name, "master", p.Bridge}
}

// Join is for a port that ifup has just brought up.
func (p Port) Join(ctx context.Context, h host.Host) error {
	return become(ctx, h, p.Name, Link{Up: true, Configured: true}, p.Joining())
}

func become(ctx context.Context, h host.Host, name string, link Link, argv []string) error {
	return Links().Become(ctx, h, map[string]*Link{name: &link}, func(ctx context.Context, h host.Host) error {
		_, err := tool.Run(ctx, h, host.Command{Argv: argv, Uninterruptible: true})
		return err
	})
}
