// Package hosts reads and edits /etc/hosts.
package hosts

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/sysconf"
)

// Entry is a line of the file. A comment or a blank line has no address.
type Entry struct {
	Address, Comment string
	Names            []string
}

func parseEntry(line string) (entry Entry) {
	fields, comment, _ := strings.Cut(line, "#")
	if words := strings.Fields(fields); len(words) > 0 {
		entry = Entry{Address: words[0], Names: words[1:], Comment: strings.TrimSpace(comment)}
	}
	return entry
}

func (e Entry) line() string {
	line := e.Address + "\t\t" + strings.Join(e.Names, " ")
	if e.Comment != "" {
		line += "\t\t# " + e.Comment
	}
	return line
}

// Table is the hosts file.
type Table struct{ *sysconf.Table[Entry] }

// Read reads /etc/hosts, or the file that the setting or pillar key hosts.file names.
func Read(env *minion.Env) (Table, error) {
	given := cmp.Or[value.Value](env.Config.Opts.Field("hosts.file"), env.Pillar.Field("hosts.file"), value.Str("/etc/hosts"))
	path, err := host.ParsePath(value.Text(given))
	if err != nil {
		return Table{}, fmt.Errorf("hosts.file: %w", err)
	}
	table, err := sysconf.Read(env, path, parseEntry)
	return Table{table}, err
}

func at(address string) func(*Entry) bool {
	return func(e *Entry) bool { return e.Address == address && address != "" }
}

// Names returns the names of an address, from all its lines.
func (t Table) Names(address string) (names []string) {
	for _, entry := range t.Select(at(address)) {
		names = append(names, entry.Names...)
	}
	return names
}

// Addresses returns the addresses of a name.
func (t Table) Addresses(name string) (addresses []string) {
	for _, entry := range t.Select(func(e *Entry) bool { return slices.Contains(e.Names, name) }) {
		if !slices.Contains(addresses, entry.Address) {
			addresses = append(addresses, entry.Address)
		}
	}
	return addresses
}

func check(address string, names ...string) error {
	if _, err := netip.ParseAddr(address); err != nil {
		return fmt.Errorf("invalid IP address %q", address)
	}
	if i := slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, "#") }); i >= 0 {
		return fmt.Errorf("the host name %q cannot hold #", names[i])
	}
	return cmp.Or(sysconf.OneWord("an address", address), sysconf.OneWord("a host name", names...))
}

// Add gives an address more names, which blanks separate, and reports whether it lacked any.
func (t Table) Add(address, names string) (bool, error) {
	known := t.Names(address)
	lacking := slices.DeleteFunc(strings.Fields(names), func(name string) bool { return slices.Contains(known, name) })
	if err := sysconf.OneLine("a host name", names); err != nil || len(lacking) == 0 {
		return false, err
	}
	if err := check(address, lacking...); err != nil {
		return false, err
	}
	if i := t.Index(at(address)); i >= 0 {
		entry := t.Lines[i].Entry
		entry.Names = slices.Concat(entry.Names, lacking)
		t.Splice(i, i+1, entry.line())
	} else {
		t.Append(Entry{Address: address, Names: lacking}.line())
	}
	return true, nil
}

// Remove takes a name from an address, and reports whether it had it. A line without names goes.
func (t Table) Remove(address, name string) (removed bool) {
	for i, line := range slices.Backward(t.Lines) {
		if line.Entry.Address != address || !slices.Contains(line.Entry.Names, name) {
			continue
		}
		entry := line.Entry
		entry.Names = slices.DeleteFunc(slices.Clone(entry.Names), func(other string) bool { return other == name })
		removed = true
		if len(entry.Names) == 0 {
			t.Splice(i, i+1)
		} else {
			t.Splice(i, i+1, entry.line())
		}
	}
	return removed
}

// Set makes entry the only line of its address, or removes the address if there are no names.
func (t Table) Set(entry Entry) error {
	if len(entry.Names) == 0 {
		t.Delete(at(entry.Address))
		return nil
	}
	if err := cmp.Or(check(entry.Address, entry.Names...), sysconf.OneLine("a comment", entry.Comment)); err != nil {
		return err
	}
	first := t.Index(at(entry.Address))
	t.Delete(at(entry.Address))
	if first < 0 {
		first = len(t.Lines)
	}
	t.Splice(first, first, entry.line())
	return nil
}

// SetComment puts a comment after an address, and reports whether that changed its line.
func (t Table) SetComment(address, comment string) (bool, error) {
	comment = strings.TrimSpace(comment)
	i := t.Index(at(address))
	if err := sysconf.OneLine("a comment", comment); err != nil || i < 0 || t.Lines[i].Entry.Comment == comment {
		return false, err
	}
	entry := t.Lines[i].Entry
	entry.Comment = comment
	t.Splice(i, i+1, entry.line())
	return true, nil
}
