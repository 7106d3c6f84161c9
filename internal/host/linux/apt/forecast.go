package apt

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/deb822"
)

// Forecast simulates a transaction. If before is not the actual database, apt gets it as its status file.
func (t Tool) Forecast(ctx context.Context, transaction host.Transaction, actual, before *host.PackageDB, files map[string]string) (host.Forecast, error) {
	transaction.KeepOthers = false // apt would not say which
	argv := slices.Insert(t.arguments(transaction, files), 1, "--simulate")
	status := ""
	if before != actual {
		folder, err := os.MkdirTemp("", "gosalt-status-")
		if err != nil {
			return host.Forecast{}, err
		}
		defer os.RemoveAll(folder)
		status = folder + "/status"
		text, err := t.readStatus()
		if err != nil {
			return host.Forecast{}, err
		}
		if err := os.WriteFile(status, []byte(statusOf(before, text)), 0o600); err != nil {
			return host.Forecast{}, err
		}
	}
	simulation, err := t.run.Ask(ctx, t.readOnly(argv, status))
	if err != nil {
		return host.Forecast{}, err
	}
	after, incoming := t.follow(simulation, actual, before)
	if transaction.ReadOnly { // only a preview builds on the answer
		err = t.describe(ctx, after, incoming, files)
	}
	return host.Forecast{After: after}, err
}

// follow applies the lines of a simulation, and returns what they unpack as name=version:
//
//	Remv old [1.0]
//	Inst demo [1.0] (2.0 origin [all])
//	Conf demo (2.0 origin [all])
func (t Tool) follow(simulation string, actual, before *host.PackageDB) (after *host.PackageDB, incoming []string) {
	after = before.Clone()
	for line := range strings.Lines(simulation) {
		words := strings.Fields(line)
		if len(words) < 2 {
			continue
		}
		name := before.Normalize(words[1])
		_, version, _ := strings.Cut(line, "(")
		version, _, _ = strings.Cut(version, " ")
		switch words[0] {
		case "Inst":
			incoming = append(incoming, name+"="+version)
			after.Put(name, host.Package{Versions: []string{version}})
		case "Conf":
			if after.Broken[name] {
				after.Put(name, host.Package{Versions: []string{version}})
			}
		case "Remv":
			after.Drop(name, cmp.Or(after.Installed[name].Version(), after.Residual[name]))
			if actual.Has(host.PackageTarget{Name: name}) && !t.leavesFiles(name, actual.Arch) {
				after.Purge(name)
			}
		case "Purg":
			after.Purge(name)
		}
	}
	return after, incoming
}

// leavesFiles reports whether dpkg would remember a package after its removal.
func (t Tool) leavesFiles(name, arch string) bool {
	for _, suffix := range []string{".conffiles", ".postrm", ":" + arch + ".conffiles", ":" + arch + ".postrm"} {
		if _, err := t.run.Stat(dpkgDir.Join("info").Join(name + suffix)); err == nil {
			return true
		}
	}
	return false
}

// describe gives the incoming packages their control fields, which a later simulation needs.
func (t Tool) describe(ctx context.Context, db *host.PackageDB, incoming []string, files map[string]string) error {
	if len(incoming) == 0 {
		return nil
	}
	argv := append([]string{"apt-cache", "--quiet", "show"}, withSources(files)...)
	records, err := t.run.Ask(ctx, t.readOnly(slices.Concat(argv, []string{"--"}, incoming), ""))
	if err != nil {
		return fmt.Errorf("cannot read the relations of the new packages: %w", err)
	}
	for paragraph := range deb822.Paragraphs(records) {
		entry := readEntry(paragraph)
		name := entry.fullName(db.Arch)
		if db.Installed[name].Version() == entry.version && entry.version != "" {
			db.Installed[name] = host.Package{Versions: []string{entry.version}, Provides: entry.provides, Control: string(paragraph)}
		}
	}
	return nil
}

// withSources makes package files known to apt, as if a repository had them.
func withSources(files map[string]string) []string {
	var options []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		options = append(options, "--with-source="+files[name])
	}
	return options
}

// statusOf writes a database as dpkg would. It takes the fields that db lacks from the actual status.
func statusOf(db *host.PackageDB, actual string) string {
	paragraphs := map[string]deb822.Paragraph{}
	for paragraph := range deb822.Paragraphs(actual) {
		paragraphs[readEntry(paragraph).fullName(db.Arch)] = paragraph
	}
	for name, installed := range db.Installed {
		bare, arch, _ := strings.Cut(name, ":")
		switch {
		case installed.Control != "":
			paragraphs[name] = deb822.Paragraph(installed.Control)
		case installed.Version() == "virtual":
			delete(paragraphs, name)
		case paragraphs[name].Get("Version") != installed.Version():
			const guess = "Package: %s\nArchitecture: %s\nVersion: %s\n"
			paragraphs[name] = deb822.Paragraph(fmt.Sprintf(guess, bare, cmp.Or(arch, db.Arch), installed.Version()))
		}
	}
	for name, version := range db.Residual {
		if paragraphs[name] == "" {
			paragraphs[name] = deb822.Paragraph(fmt.Sprintf("Package: %s\nArchitecture: all\nVersion: %s\n", name, version))
		}
	}
	var status strings.Builder
	for _, name := range slices.Sorted(maps.Keys(paragraphs)) {
		paragraph := paragraphs[name]
		if name != "" && !db.Broken[name] {
			paragraph = paragraph.With("Status", statusWords(db, name))
		}
		status.WriteString(strings.TrimSpace(string(paragraph)) + "\n\n")
	}
	return status.String()
}

func statusWords(db *host.PackageDB, name string) string {
	selection := "deinstall"
	state := "not-installed"
	switch {
	case db.Installed[name].Version() != "":
		selection = "install"
		state = "installed"
	case db.Residual[name] != "":
		state = "config-files"
	}
	if db.Held[name] {
		selection = "hold"
	}
	return selection + " ok " + state
}
