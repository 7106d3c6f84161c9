// Package mount reads and changes what is mounted, the swap in use, and /etc/fstab.
package mount

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/sysconf"
)

// escape writes a field of fstab(5) or of the kernel's tables.
func escape(text string) string {
	if !strings.ContainsAny(text, " \t\n\r\\") {
		return text
	}
	return strings.NewReplacer(" ", `\040`, "\t", `\011`, "\n", `\012`, "\r", `\015`, `\`, `\134`).Replace(text)
}

func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\015`, "\r", `\134`, `\`, `\043`, "#", `\ `, " ").Replace(text)
}

// Options are mount options, written as a list or between commas.
type Options []string

func (o *Options) DecodeArg(given value.Value) error {
	var items []string
	err := args.Decode(&items, given)
	*o = splitOptions(unescape(strings.Join(items, ",")))
	return err
}

func splitOptions(text string) Options {
	quoted := false
	return strings.FieldsFunc(text, func(c rune) bool {
		quoted = quoted != (c == '"')
		return c == ',' && !quoted
	})
}

func (o Options) String() string { return cmp.Or(strings.Join(o, ","), "defaults") }

// Binds reports whether the options make a bind mount.
func (o Options) Binds() bool { return slices.Contains(o, "bind") || slices.Contains(o, "rbind") }

// Entry is a line of fstab. A comment has no Point.
type Entry struct {
	Device, Point, Type string
	Options             Options
	Dump, Pass          int
}

func cleanPoint(point string) string {
	if strings.HasPrefix(point, "/") {
		return path.Clean(point)
	}
	return point
}

// Clean returns the entry as it would be read back. Formulas write a blank in a device as fstab does.
func (e Entry) Clean() Entry {
	e.Device = unescape(e.Device)
	e.Point = cleanPoint(unescape(e.Point))
	return e
}

func parseEntry(line string) Entry {
	words := strings.FieldsFunc(line, func(c rune) bool { return c == ' ' || c == '\t' })
	if len(words) < 3 || words[0][0] == '#' {
		return Entry{}
	}
	words = append(words, "", "", "")
	dump, _ := strconv.Atoi(words[4]) // Both numbers may be left out, and are then 0.
	pass, _ := strconv.Atoi(words[5])
	return Entry{words[0], words[1], words[2], splitOptions(unescape(words[3])), dump, pass}.Clean()
}

func (e Entry) line() string {
	return fmt.Sprintf("%s\t\t%s\t%s\t%s\t%d %d", escape(e.Device), escape(e.Point), e.Type, escape(e.Options.String()), e.Dump, e.Pass)
}

// Check refuses an entry that would not be one line of six fields.
func (e Entry) Check() error {
	if e.Device == "" || e.Point == "" || e.Device[0] == '#' {
		return fmt.Errorf("a mount needs a device and a place, not %q and %q", e.Device, e.Point)
	}
	return sysconf.OneWord("the type of a file system", e.Type)
}

// same compares one field, by Salt's name for it.
func (e *Entry) same(field string, other *Entry) bool {
	switch field {
	case "device":
		return e.Device == other.Device
	case "name":
		return e.Point == other.Point
	case "fstype":
		return e.Type == other.Type
	case "opts":
		return Options(slices.Sorted(slices.Values(e.Options))).String() == Options(slices.Sorted(slices.Values(other.Options))).String()
	case "dump":
		return e.Dump == other.Dump
	}
	return e.Pass == other.Pass
}

func allFields() []string { return []string{"device", "name", "fstype", "opts", "dump", "pass_num"} }

func (e *Entry) sameIn(fields []string) func(*Entry) bool {
	return func(other *Entry) bool {
		for _, field := range fields {
			if !e.same(field, other) {
				return false
			}
		}
		return other.Point != ""
	}
}

// Matching is the argument that says which line of fstab an entry replaces.
type Matching struct {
	Fields []string `salt:"match_on" doc:"The fields that identify the line in fstab, of device, name, fstype, opts, dump and pass_num. By default, or with auto, swap is known by its device, a disk by its place or else its device, and anything else by its place."`
}

func (m Matching) isAuto() bool {
	return len(m.Fields) == 0 || slices.Equal(m.Fields, []string{"auto"})
}

func (m Matching) Validate() error {
	for _, field := range m.Fields {
		if !m.isAuto() && !slices.Contains(allFields(), field) {
			return fmt.Errorf("match_on: %q is none of %s", field, strings.Join(allFields(), ", "))
		}
	}
	return nil
}

// ways returns the sets of fields to look for, the best first.
func (m Matching) ways(e Entry) [][]string {
	isDisk := strings.HasPrefix(e.Device, "/") && !strings.HasPrefix(e.Device, "//") || isTag(e.Device)
	switch {
	case !m.isAuto():
		return [][]string{m.Fields}
	case e.Type == "swap":
		return [][]string{{"device"}}
	case isDisk && !e.Options.Binds() && e.Type != "btrfs" && e.Type != "none":
		// A second line for the place would leave the old device to be mounted at boot.
		return [][]string{{"device", "name"}, {"name"}, {"device"}}
	}
	return [][]string{{"name"}}
}

// Config is the argument that names the table.
type Config struct {
	Path host.Path `salt:"config" default:"/etc/fstab" doc:"The table of file systems."`
}

// Fstab is the table of what is mounted at boot.
type Fstab struct{ *sysconf.Table[Entry] }

// Read reads the table.
func (c Config) Read(env *minion.Env) (Fstab, error) {
	table, err := sysconf.Read(env, c.Path, parseEntry)
	return Fstab{table}, err
}

// Outcome is Salt's word for what setting an entry did.
type Outcome string

const (
	Present Outcome = "present"
	New     Outcome = "new"
	Changed Outcome = "change"
)

// Set adds an entry or, unless keep is set, replaces the one that it matches, which it returns.
func (f Fstab) Set(e Entry, matching Matching, keep bool) (Outcome, Entry, error) {
	if err := e.Check(); err != nil {
		return "", Entry{}, err
	}
	if !f.Exists() {
		return "", Entry{}, host.Missing("%s: file not found", f.Path)
	}
	switch i := f.find(e, matching); {
	case i >= 0 && (keep || f.Index(e.sameIn(allFields())) >= 0):
		return Present, e, nil
	case e.hasSecret() && f.Info.Mode&0o004 != 0:
		return "", Entry{}, fmt.Errorf("every user can read %s, so the password of %s is not written there; "+
			"name a private file with the option credentials or secretfile, or set persist: false", f.Path, e.Point)
	case i < 0:
		f.Append(e.line())
		return New, Entry{}, nil
	default:
		old := f.Lines[i].Entry
		f.Splice(i, i+1, e.line())
		return Changed, old, nil
	}
}

func (f Fstab) find(e Entry, matching Matching) int {
	for _, fields := range matching.ways(e) {
		if i := f.Index(e.sameIn(fields)); i >= 0 {
			return i
		}
	}
	return -1
}

// Remove removes the entries of a place, or only those of one device, and reports whether there were any.
func (f Fstab) Remove(point, device string) bool {
	e := Entry{Point: point, Device: device}.Clean()
	fields := []string{"name", "device"}
	if device == "" {
		fields = fields[:1]
	}
	return f.Delete(e.sameIn(fields))
}
