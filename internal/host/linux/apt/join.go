package apt

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/deb822"
)

// A package without maintainer scripts cannot notice anything. So installations may share a transaction up to the first
// that brings a script, or that leaves apt a choice which a later one could sway.

// Shares returns, for as many of the installations as may be joined, the packages that each brings. It downloads them.
func (t Tool) Shares(ctx context.Context, installations []host.Transaction, db *host.PackageDB) ([][]string, error) {
	config, err := t.settings(ctx)
	if err != nil {
		return nil, err
	}
	joint := installations[0]
	joint.Targets = nil
	joint.KeepOthers = true
	joint.DownloadOnly = true
	for _, installation := range installations {
		joint.Targets = append(joint.Targets, installation.Targets...)
	}
	files, err := t.fetch(ctx, joint, config.archives)
	if err != nil {
		return nil, err
	}
	if joint.Recommends != nil {
		config.pulling = slices.DeleteFunc(config.pulling, func(field string) bool { return field == "Recommends" })
	}
	if joint.Recommends != nil && *joint.Recommends {
		config.pulling = append(config.pulling, "Recommends")
	}
	s := &sharing{Tool: t, pulling: config.pulling, db: db, files: files, present: presentNames(db)}
	var shares [][]string
	for _, installation := range installations {
		s.share = nil
		passive := !slices.ContainsFunc(installation.Targets, func(target host.PackageTarget) bool { return !s.take(ctx, target.Name) })
		shares = append(shares, s.share)
		if !passive {
			break
		}
	}
	return shares, nil
}

// fetch returns the file of each package that a download brings.
func (t Tool) fetch(ctx context.Context, download host.Transaction, archives string) (map[string]string, error) {
	// Without a cache to look in, apt lists them all.
	listing, err := t.run.Ask(ctx, command(slices.Insert(t.arguments(download, nil), 1, "--print-uris", "--option=Dir::Cache::Archives=/nonexistent")...))
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	isLocal := true
	for line := range strings.Lines(listing) {
		// 'http://deb.debian.org/debian/pool/main/j/jq/jq_1.6-2.1_amd64.deb' jq_1.6-2.1_amd64.deb 64900 MD5Sum:...
		words := strings.Fields(line)
		if len(words) < 3 || line[0] != '\'' {
			continue
		}
		name, _, _ := strings.Cut(words[1], "_")
		if files[name] != "" {
			return nil, fmt.Errorf("%s comes for two architectures", name)
		}
		files[name] = filepath.Join(archives, words[1])
		if address, err := url.Parse(strings.Trim(words[0], "'")); err == nil && address.Scheme == "file" {
			files[name] = address.Path
		} else {
			isLocal = false
		}
	}
	if isLocal {
		return files, nil
	}
	// One try will do, since the installation itself tries again.
	aptGet := command(t.arguments(download, nil)...)
	aptGet.Env = append(aptGet.Env, download.Env...)
	_, err = t.run.Ask(ctx, aptGet)
	return files, err
}

// Download only fills apt's cache.
func (t Tool) Download(ctx context.Context, names []string) {
	download := host.Transaction{DownloadOnly: true}
	for _, name := range names {
		download.Targets = append(download.Targets, host.PackageTarget{Name: name})
	}
	_, _ = t.fetch(ctx, download, "") // the installations tell what is wrong
}

// sharing gives each incoming package to the first installation that needs it.
type sharing struct {
	Tool
	pulling []string
	db      *host.PackageDB
	// files are those of the packages that are nobody's yet.
	files map[string]string
	// present are the names that are installed, taken, or provided by either.
	present map[string]bool
	share   []string
}

// take reports whether the package and all that it needs are passive. An upgrade runs the scripts of the old version.
func (s *sharing) take(ctx context.Context, name string) bool {
	file := s.files[name]
	if file == "" {
		return s.present[name]
	}
	delete(s.files, name)
	s.share = append(s.share, name)
	members, err := s.control(ctx, host.Command{Argv: []string{"dpkg-deb", "--ctrl-tarfile", file}})
	hasScript := members["preinst"]+members["postinst"]+members["config"] != ""
	if err != nil || hasScript || s.db.Installed[name].Version()+s.db.Residual[name] != "" {
		return false
	}
	control := deb822.Paragraph(members["control"])
	notePresent(s.present, name, control.Get("Provides"))
	isIncoming := func(name string) bool { return s.files[name] != "" }
	for _, field := range s.pulling {
		for _, alternatives := range relations(control.Get(field)) {
			isMet := slices.ContainsFunc(alternatives, func(name string) bool { return s.present[name] })
			switch {
			case isMet && !slices.ContainsFunc(alternatives, isIncoming):
			case isMet || !isIncoming(alternatives[0]) || !s.take(ctx, alternatives[0]):
				return false
			}
		}
	}
	return true
}
