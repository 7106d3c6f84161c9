// Package rpm reads rpm's database and files, for the package managers that rest on it.
package rpm

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/linux/pkgrun"
	"gosalt/internal/host/pkgversion"
)

// format makes rpm print what ReadLine reads.
const format = `--queryformat=%{NAME} %{EPOCHNUM}:%{VERSION}-%{RELEASE} %{ARCH} [%{PROVIDENAME}, ]\n`

// ReadLine returns Salt's spelling of a name and a version, which leaves out the native architecture and a zero epoch.
func ReadLine(line string) (name, version, provides string, ok bool) {
	words := strings.SplitN(strings.TrimSpace(line), " ", 4)
	if len(words) < 3 || !strings.Contains(words[1], ":") || words[2] == "src" || words[2] == "(none)" {
		return "", "", "", false
	}
	provides = strings.TrimSuffix(strings.Join(words[3:], ""), ",")
	return FullName(words[0], words[2]), strings.TrimPrefix(words[1], "0:"), provides, true
}

// FullName has the architecture, unless that goes without saying. A level such as x86_64_v2 does.
func FullName(name, arch string) string {
	if arch == "noarch" || arch == OwnArch() || strings.HasPrefix(arch, OwnArch()+"_v") {
		return name
	}
	return name + "." + arch
}

// OwnArch is rpm's name for the architecture that gosalt was built for.
func OwnArch() string {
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

// Installed asks about all packages at once.
func Installed(ctx context.Context, run pkgrun.Runner, manager host.PackageManager) (*host.PackageDB, error) {
	argv := []string{"rpm", "--query", "--all", "--nodigest", "--nosignature", format}
	listing, err := run.Ask(ctx, host.Command{Argv: argv})
	if err != nil {
		return nil, err
	}
	db := host.NewPackageDB(manager, OwnArch())
	for line := range strings.Lines(listing) {
		if name, version, provides, ok := ReadLine(line); ok {
			versions := slices.Concat(db.Installed[name].Versions, []string{version})
			slices.SortFunc(versions, pkgversion.RPM)
			db.Installed[name] = host.Package{Versions: versions, Provides: provides}
		}
	}
	return db, nil
}

// Inspect reads the name and version from the start of an .rpm file.
func Inspect(ctx context.Context, run pkgrun.Runner, start string) (name, version string, err error) {
	argv := []string{"rpm", "--query", "--package", "--nodigest", "--nosignature", "--nomanifest", format, "/dev/stdin"}
	line, err := run.Ask(ctx, host.Command{Argv: argv, Stdin: start})
	if err != nil {
		return "", "", err
	}
	name, version, _, ok := ReadLine(line)
	if !ok {
		return "", "", errors.New("the file is not a binary rpm package")
	}
	return name, version, nil
}

// Offering returns an offer with one more version. The highest is its candidate.
func Offering(offer host.Offer, version string) host.Offer {
	versions := slices.Concat(offer.Versions, []string{version})
	slices.SortFunc(versions, func(a, b string) int { return pkgversion.RPM(b, a) })
	return host.Offer{Candidate: versions[0], Versions: slices.Compact(versions)}
}
