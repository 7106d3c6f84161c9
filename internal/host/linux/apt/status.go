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

// Installed reads dpkg's database, which takes no process. dpkg notes each step in a numbered file, and
// merges those into the status file only now and then, so one that was killed leaves that file out of date.
func (t Tool) Installed(context.Context) (*host.PackageDB, error) {
	const journal host.Path = "/var/lib/dpkg/updates"
	files := []host.Path{"/var/lib/dpkg/status"}
	steps, _ := t.run.ReadDir(journal)
	for _, step := range steps {
		if strings.Trim(step.Name, "0123456789") == "" {
			files = append(files, journal.Join(step.Name))
		}
	}
	texts := make([]string, len(files))
	for i, file := range files {
		text, err := host.ReadFile(t.run, file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		texts[i] = string(text)
	}
	return parseStatus(strings.Join(texts, "\n")), nil
}

type statusEntry struct{ name, status, arch, version, provides string }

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
	for _, entry := range entries {
		name := entry.name
		if entry.arch != "" && entry.arch != "all" && entry.arch != db.Arch {
			name += ":" + entry.arch
		}
		delete(db.Installed, name)
		delete(db.Residual, name)
		delete(db.Broken, name)
		delete(db.Held, name)
		// The status is three words: the selection, a flag and the state. See dpkg(1).
		if strings.HasPrefix(entry.status, "hold ") {
			db.Held[name] = true
		}
		switch entry.status[strings.LastIndexByte(entry.status, ' ')+1:] {
		case "installed", "triggers-pending", "triggers-awaited":
			db.Installed[name] = host.Package{Versions: []string{entry.version}, Provides: entry.provides}
		case "half-installed", "unpacked", "half-configured":
			db.Residual[name], db.Broken[name] = entry.version, true
		case "config-files":
			db.Residual[name] = entry.version
		}
	}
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
