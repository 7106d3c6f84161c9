package apt

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/deb822"
)

const dpkgDir host.Path = "/var/lib/dpkg"

// Installed reads dpkg's database, which takes no process.
func (t Tool) Installed(context.Context) (*host.PackageDB, error) {
	status, err := t.readStatus()
	if err != nil {
		return nil, err
	}
	db := parseStatus(status)
	db.Interrupted = (db.Interrupted || len(t.steps()) > 0) && !t.isBusy()
	return db, nil
}

// steps returns the numbered files in which dpkg notes its work. It merges them into the status file only now
// and then, so one that was killed leaves that file out of date.
func (t Tool) steps() []host.Path {
	journal := dpkgDir.Join("updates")
	members, _ := t.run.ReadDir(journal)
	var files []host.Path
	for _, member := range members {
		if strings.Trim(member.Name, "0123456789") == "" {
			files = append(files, journal.Join(member.Name))
		}
	}
	return files
}

func (t Tool) readStatus() (string, error) {
	files := append([]host.Path{dpkgDir.Join("status")}, t.steps()...)
	texts := make([]string, len(files))
	for i, file := range files {
		text, err := host.ReadFile(t.run, file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		texts[i] = string(text)
	}
	return strings.Join(texts, "\n"), nil
}

type statusEntry struct{ name, status, arch, version, provides string }

// fullName has the architecture, unless that goes without saying.
func (e statusEntry) fullName(native string) string {
	if e.arch == "" || e.arch == "all" || e.arch == native {
		return e.name
	}
	return e.name + ":" + e.arch
}

// parseStatus takes the last entry of each package.
func parseStatus(status string) *host.PackageDB {
	db := host.NewPackageDB(host.Apt, ownArch())
	var entries []statusEntry
	for paragraph := range deb822.Paragraphs(status) {
		entry := readEntry(paragraph)
		if entry.name == "dpkg" {
			db.Arch = entry.arch
		}
		entries = append(entries, entry)
	}
	triggered := map[string]bool{}
	for _, entry := range entries {
		name := entry.fullName(db.Arch)
		db.Purge(name)
		delete(triggered, name)
		delete(db.Held, name)
		// The status is three words: the selection, a flag and the state. See dpkg(1).
		if strings.HasPrefix(entry.status, "hold ") {
			db.Held[name] = true
		}
		switch entry.status[strings.LastIndexByte(entry.status, ' ')+1:] {
		case "triggers-pending":
			triggered[name] = true
			fallthrough
		case "installed", "triggers-awaited":
			db.Installed[name] = host.Package{Versions: []string{entry.version}, Provides: entry.provides}
		case "half-installed", "unpacked", "half-configured":
			db.Residual[name] = entry.version
			db.Broken[name] = true
		case "config-files":
			db.Residual[name] = entry.version
		}
	}
	// A trigger can wait for ever on a package whose own script fails, which no mending helps.
	db.Interrupted = len(triggered) > 0 && len(db.Broken) == 0
	return db
}

func readEntry(paragraph deb822.Paragraph) (entry statusEntry) {
	for field, text := range paragraph.Fields() {
		switch field {
		case "Package":
			entry.name = text
		case "Status":
			entry.status = text
		case "Architecture":
			entry.arch = text
		case "Version":
			entry.version = text
		case "Provides":
			entry.provides = text
		}
	}
	return entry
}

// ownArch is Debian's name for the architecture that gosalt was built for.
func ownArch() string {
	switch runtime.GOARCH {
	case "386":
		return "i386"
	case "arm":
		return "armhf"
	case "ppc64le":
		return "ppc64el"
	}
	return runtime.GOARCH
}
