package dnf

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/host/pkgversion"
	"gosalt/internal/host/tool"
)

// The formats in which rpm and dnf print what readLine reads.
const (
	rpmFormat = `--queryformat=%{NAME} %{EPOCHNUM}:%{VERSION}-%{RELEASE} %{ARCH} [%{PROVIDENAME}, ]\n`
	dnfFormat = `--queryformat=%{name} %{epoch}:%{version}-%{release} %{arch} \n`
)

// readLine returns Salt's spelling of a name and a version, which leaves out the native architecture and a zero epoch.
func readLine(line string) (name, version, provides string, ok bool) {
	words := strings.SplitN(strings.TrimSpace(line), " ", 4)
	if len(words) < 3 || !strings.Contains(words[1], ":") || words[2] == "src" || words[2] == "(none)" {
		return "", "", "", false
	}
	provides = strings.TrimSuffix(strings.Join(words[3:], ""), ",")
	return fullName(words[0], words[2]), strings.TrimPrefix(words[1], "0:"), provides, true
}

func fullName(name, arch string) string {
	if arch == "noarch" || arch == ownArch() {
		return name
	}
	return name + "." + arch
}

// ownArch is rpm's name for the architecture that gosalt was built for.
func ownArch() string {
	switch runtime.GOARCH {
	case "amd64":
		return "x86_64"
	case "arm64":
		return "aarch64"
	case "386":
		return "i686"
	}
	return runtime.GOARCH
}

// Installed asks rpm about all packages at once.
func (t Tool) Installed(ctx context.Context) (*host.PackageDB, error) {
	listing, err := t.run.Ask(ctx, host.Command{Argv: []string{"rpm", "--query", "--all", "--nodigest", "--nosignature", rpmFormat}})
	if err != nil {
		return nil, err
	}
	db := host.NewPackageDB(host.DNF, ownArch())
	for line := range strings.Lines(listing) {
		if name, version, provides, ok := readLine(line); ok {
			versions := slices.Concat(db.Installed[name].Versions, []string{version})
			slices.SortFunc(versions, pkgversion.RPM)
			db.Installed[name] = host.Package{Versions: versions, Provides: provides}
		}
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
		if name, version, _, ok := readLine(line); ok && !slices.Contains(offers[name].Versions, version) {
			versions := slices.Concat(offers[name].Versions, []string{version})
			slices.SortFunc(versions, func(a, b string) int { return pkgversion.RPM(b, a) })
			offers[name] = host.Offer{Candidate: versions[0], Versions: versions}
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
	argv := []string{"rpm", "--query", "--package", "--nodigest", "--nosignature", "--nomanifest", rpmFormat, "/dev/stdin"}
	line, err := t.run.Ask(ctx, host.Command{Argv: argv, Stdin: start})
	name, version, _, ok := readLine(line)
	if err == nil && !ok {
		err = errors.New("the file is not a binary rpm package")
	}
	return name, version, err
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
