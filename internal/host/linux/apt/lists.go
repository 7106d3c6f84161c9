package apt

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/host/deb822"
)

const listsDir = "/var/lib/apt/lists"

// Sources names what configures repositories and their keys.
func (Tool) Sources() []host.Path {
	return []host.Path{
		"/etc/apt/sources.list", "/etc/apt/sources.list.d", "/etc/apt/trusted.gpg", "/etc/apt/trusted.gpg.d", "/etc/apt/keyrings", "/usr/share/keyrings",
	}
}

// ListsTime returns when the lists were fetched, or zero if there are none. The lists themselves bear
// their servers' dates.
func (t Tool) ListsTime() time.Time {
	members, _ := t.run.ReadDir(listsDir)
	if !slices.ContainsFunc(members, func(member host.Info) bool { return strings.Contains(member.Name, "_Packages") }) {
		return time.Time{}
	}
	folder, _ := t.run.Stat(listsDir)
	return folder.ModTime
}

// Refresh runs apt-get update. A server that cannot be reached is only a warning to apt, which then
// keeps that server's old lists, so that one dead repository does not block all others.
func (t Tool) Refresh(ctx context.Context, _ host.Repositories) (string, error) {
	return t.run.Do(ctx, command("apt-get", "--quiet", "--option=Acquire::Retries=3", "update"))
}

// readOnly keeps a query from saving apt's caches and log, since a preview writes nothing. It may name
// a status file to stand in for dpkg's.
func (t Tool) readOnly(argv []string, status string) host.Command {
	options := []string{exactNames, "--option=Dir::Log::Planner="}
	if status != "" {
		options = append(options, "--option=Dir::State::status="+status)
	}
	if status != "" || !t.isCurrent("/var/cache/apt/pkgcache.bin", dpkgDir.Join("status")) {
		options = append(options, "--option=Dir::Cache::pkgcache=")
		if !t.isCurrent("/var/cache/apt/srcpkgcache.bin") {
			options = append(options, "--option=Dir::Cache::srcpkgcache=")
		}
	}
	return command(slices.Insert(argv, 1, options...)...)
}

// isCurrent reports whether one of apt's caches is newer than the lists and the rest that it is built from.
// apt then only reads it, which saves the second or two that it takes to parse the lists.
func (t Tool) isCurrent(path host.Path, rest ...host.Path) bool {
	cache, err := t.run.Stat(path)
	inputs, _ := t.run.ReadDir("/etc/apt/sources.list.d")
	for _, input := range slices.Concat(t.Sources(), []host.Path{listsDir}, rest) {
		info, _ := t.run.Stat(input)
		inputs = append(inputs, info)
	}
	return err == nil && !slices.ContainsFunc(inputs, func(input host.Info) bool { return !cache.ModTime.After(input.ModTime) })
}

// Offers asks apt-cache about all names at once.
func (t Tool) Offers(ctx context.Context, names []string, from host.Repositories) (map[string]host.Offer, error) {
	argv := []string{"apt-cache", "--quiet", "policy"}
	if from.From != "" {
		argv = append(argv, "--target-release="+from.From)
	}
	policy, err := t.run.Ask(ctx, t.readOnly(slices.Concat(argv, []string{"--"}, names), ""))
	if err != nil {
		return nil, err
	}
	return parsePolicy(policy), nil
}

// parsePolicy reads apt-cache policy, whose lines differ by their indentation:
//
//	demo:
//	  Candidate: 2.0
//	  Version table:
//	     2.0 500
//	        500 file:/srv/repo ./ Packages
//	 *** 1.0 100
func parsePolicy(policy string) map[string]host.Offer {
	offers := map[string]host.Offer{}
	name := ""
	for line := range strings.Lines(policy) {
		words := strings.Fields(strings.TrimPrefix(line, " ***"))
		offer := offers[name]
		switch {
		case len(words) == 1 && line[0] != ' ':
			name = strings.TrimSuffix(words[0], ":")
			offer = host.Offer{}
		case len(words) < 2:
			continue
		case words[0] == "Candidate:" && words[1] != "(none)":
			offer.Candidate = words[1]
		case strings.HasPrefix(line, " *** "), strings.HasPrefix(line, "     ") && line[5] != ' ':
			if words[1][0] != '-' { // a negative priority forbids a version
				offer.Versions = append(offer.Versions, words[0])
			}
		}
		offers[name] = offer
	}
	return offers
}

// Inspect reads the name and version from the start of a .deb file.
func (t Tool) Inspect(ctx context.Context, start string) (name, version string, err error) {
	members, err := t.control(ctx, host.Command{Argv: []string{"dpkg-deb", "--ctrl-tarfile", "/dev/stdin"}, Stdin: start})
	entry := readEntry(deb822.Paragraph(members["control"]))
	return entry.name + ":" + entry.arch, entry.version, err
}

// control returns the files that dpkg-deb --ctrl-tarfile prints. Unlike --field, that unpacks nothing into a temporary folder.
func (t Tool) control(ctx context.Context, dpkgDeb host.Command) (map[string]string, error) {
	printed, err := t.run.Ask(ctx, dpkgDeb)
	if err != nil {
		return nil, err
	}
	members := map[string]string{}
	archive := tar.NewReader(strings.NewReader(printed))
	for {
		member, err := archive.Next()
		if errors.Is(err, io.EOF) && members["control"] != "" {
			return members, nil
		}
		if err != nil {
			return nil, fmt.Errorf("the package has no control file: %w", err)
		}
		text, err := io.ReadAll(archive)
		if err != nil {
			return nil, err
		}
		members[path.Clean(member.Name)] = string(text)
	}
}
