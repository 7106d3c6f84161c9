package dnf

import (
	"context"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/host/linux/rpm"
	"gosalt/internal/host/tool"
)

// dnfFormat makes dnf print what rpm.ReadLine reads.
const dnfFormat = `--queryformat=%{name} %{epoch}:%{version}-%{release} %{arch} \n`

// Installed asks rpm, and reads the locks.
func (t Tool) Installed(ctx context.Context) (*host.PackageDB, error) {
	db, err := rpm.Installed(ctx, t.run, host.DNF)
	if err != nil {
		return nil, err
	}
	return db, t.readLocks(db)
}

// repoquery returns what the repositories have that matches the arguments.
func (t Tool) repoquery(ctx context.Context, from host.Repositories, arguments ...string) (map[string]host.Offer, error) {
	listing, err := t.run.Ask(ctx, t.command(from, append([]string{"--quiet", "repoquery", dnfFormat}, arguments...)...))
	offers := map[string]host.Offer{}
	if tool.Said(err, "No matching repositories for *") {
		return offers, nil // dnf 5 refuses an option for all repositories while there is none.
	}
	for line := range strings.Lines(listing) {
		if name, version, _, ok := rpm.ReadLine(line); ok {
			offers[name] = rpm.Offering(offers[name], version)
		}
	}
	return offers, err
}

// Offers asks about all names at once, and then whether each unknown one is a capability.
func (t Tool) Offers(ctx context.Context, names []string, from host.Repositories) (map[string]host.Offer, error) {
	offers, err := t.repoquery(ctx, from, names...)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if _, known := offers[name]; known {
			continue
		}
		providers, err := t.repoquery(ctx, from, "--whatprovides="+name)
		if err != nil {
			return nil, err
		}
		if len(providers) > 0 {
			offers[name] = host.Offer{}
		}
	}
	return offers, nil
}

// Inspect reads the name and version from the start of an .rpm file.
func (t Tool) Inspect(ctx context.Context, start string) (name, version string, err error) {
	return rpm.Inspect(ctx, t.run, start)
}

// Sources names what configures repositories.
func (Tool) Sources() []host.Path {
	return []host.Path{"/etc/yum.repos.d", "/etc/distro.repos.d", "/etc/dnf/dnf.conf", "/etc/dnf/repos.override.d", "/etc/dnf/vars"}
}

// ListsTime returns when any repository's metadata was last fetched, or zero.
func (t Tool) ListsTime() (latest time.Time) {
	for _, cache := range []host.Path{"/var/cache/dnf", "/var/cache/libdnf5"} {
		members, _ := t.run.ReadDir(cache)
		for _, member := range members {
			if index, err := t.run.Stat(cache.Join(member.Name).Join("repodata/repomd.xml")); err == nil && index.ModTime.After(latest) {
				latest = index.ModTime
			}
		}
	}
	return latest
}

// Refresh fetches the repositories' metadata.
func (t Tool) Refresh(ctx context.Context, from host.Repositories) (string, error) {
	return t.run.Do(ctx, t.command(from, "makecache", "--refresh"))
}
