package archive

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"gosalt/internal/host"
	"gosalt/internal/minion/journal"
	"gosalt/modules/archive"
)

func listEntries(record *journal.Archive, entries []archive.Entry) {
	for _, entry := range entries {
		switch name := recordedName(entry.Path); entry.Kind {
		case host.Dir:
			record.Dirs = append(record.Dirs, name)
		case host.Symlink:
			record.Links = append(record.Links, name)
		default:
			record.Files = append(record.Files, name)
		}
	}
}

func entriesOf(record journal.Archive) []archive.Entry {
	entries := make([]archive.Entry, 0, len(record.Dirs)+len(record.Files)+len(record.Links))
	add := func(kind host.Kind, names []string) {
		for _, name := range names {
			if strings.HasPrefix(name, `"`) {
				name, _ = strconv.Unquote(name) // recordedName quoted it
			}
			entries = append(entries, archive.Entry{Path: name, Kind: kind})
		}
	}
	add(host.Dir, record.Dirs)
	add(host.File, record.Files)
	add(host.Symlink, record.Links)
	return entries
}

// recordedName quotes a name that is not UTF-8, which JSON would mangle.
func recordedName(name string) string {
	if !utf8.ValidString(name) || strings.HasPrefix(name, `"`) {
		return strconv.Quote(name)
	}
	return name
}
