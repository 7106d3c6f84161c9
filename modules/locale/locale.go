// Package locale lists and generates locales, and sets the machine's own.
package locale

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/modules/kit/sysconf"
)

const compiled host.Path = "/usr/lib/locale"

// name is language_TERRITORY.codeset@modifier, and perhaps a blank and a character map.
type name struct{ base, codeset, modifier, charmap string }

func parseName(text string) (n name) {
	text, n.charmap = sysconf.CutWord(strings.TrimSpace(text))
	if i := strings.Index(text, "@"); i >= 0 {
		text, n.modifier = text[:i], text[i:]
	}
	n.base, n.codeset, _ = strings.Cut(text, ".")
	if language, territory, ok := strings.Cut(n.base, "_"); ok {
		n.base = language + "_" + strings.ToUpper(territory)
	}
	return n
}

// normal returns the name as the C library stores it: en_US.UTF-8 is en_US.utf8.
func (n name) normal() string {
	if n.codeset == "" {
		return n.base + n.modifier
	}
	return n.base + "." + strings.ToLower(strings.ReplaceAll(n.codeset, "-", "")) + n.modifier
}

func check(locale string) error {
	words := strings.Fields(locale)
	if len(words) == 0 || len(words) > 2 || strings.ContainsAny(locale, "/\"'$`\\;&|<>()\r\n") {
		return fmt.Errorf("%q is not the name of a locale", locale)
	}
	return sysconf.OneWord("a locale", words...)
}

// list returns what locale -a prints: the built-in locales, the compiled folders and the archive's names.
func list(view host.FileView) ([]string, error) {
	names := []string{"C", "POSIX"}
	members, err := view.ReadDir(compiled)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, member := range members {
		path := compiled.Join(member.Name)
		if member.Name == "locale-archive" {
			archived, err := readArchive(view, path)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			names = append(names, archived...)
		} else if sysconf.Exists(view, path.Join("LC_IDENTIFICATION")) {
			names = append(names, member.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func readArchive(view host.FileView, path host.Path) ([]string, error) {
	content, err := view.Content(path)
	if err != nil {
		return nil, err
	}
	reader, err := content.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return archivedNames(reader)
}

// archivedNames reads the tables at the start of glibc's archive, as its locarchive.h lays them out.
func archivedNames(archive io.Reader) (names []string, err error) {
	const magic, slotSize, maxTables = 0xde020109, 12, 16 << 20
	var header struct{ Magic, Serial, Slots, SlotsUsed, SlotCount, Strings, StringsUsed uint32 }
	var start bytes.Buffer
	archive = io.TeeReader(archive, &start)
	err = binary.Read(archive, binary.NativeEndian, &header)
	slotsEnd := int64(header.Slots) + slotSize*int64(header.SlotCount)
	end := max(slotsEnd, int64(header.Strings)+int64(header.StringsUsed))
	if err == nil && header.Magic == magic && end <= maxTables {
		_, err = io.CopyN(io.Discard, archive, end-int64(start.Len()))
	}
	if err != nil || header.Magic != magic || end > maxTables {
		return nil, errors.New("not a whole locale archive")
	}
	tables := start.Bytes()
	for slot := range slices.Chunk(tables[header.Slots:slotsEnd], slotSize) {
		offset, record := binary.NativeEndian.Uint32(slot[4:]), binary.NativeEndian.Uint32(slot[8:])
		if record != 0 && int64(offset) < end {
			text, _, _ := bytes.Cut(tables[offset:min(int64(offset)+256, end)], []byte{0})
			names = append(names, string(text))
		}
	}
	return names, nil
}

// IsAvailable reports whether a locale has been generated.
func IsAvailable(view host.FileView, locale string) (bool, error) {
	names, err := list(view)
	wanted := parseName(locale).normal()
	return slices.ContainsFunc(names, func(other string) bool { return parseName(other).normal() == wanted }), err
}

// offer is a line of /etc/locale.gen, or of the list of supported locales.
type offer struct {
	// spelled has the character map as its codeset. The line "en_IN UTF-8" also generates en_IN.UTF-8.
	normal, spelled, line string
	commented             bool
}

func (o *offer) generates(normal string) bool { return o.normal == normal || o.spelled == normal }

func parseOffer(line string) offer {
	words := strings.Fields(strings.TrimLeft(line, "# \t"))
	if len(words) != 2 {
		return offer{}
	}
	n := parseName(words[0])
	spelled := name{base: n.base, codeset: words[1], modifier: n.modifier}
	return offer{n.normal(), spelled.normal(), strings.Join(words, " "), strings.HasPrefix(strings.TrimSpace(line), "#")}
}

// Generate compiles a locale. Where there is an /etc/locale.gen it is added there, so that it outlasts upgrades.
func Generate(ctx context.Context, env *minion.Env, h host.Host, locale string) error {
	if err := check(locale); err != nil {
		return err
	}
	n := parseName(locale)
	selected, err := sysconf.Read(env.On(h), "/etc/locale.gen", parseOffer)
	if err != nil {
		return err
	}
	charmap := cmp.Or(n.charmap, strings.Replace(strings.ToUpper(n.codeset), "UTF8", "UTF-8", 1), "ISO-8859-1")
	argv := []string{"localedef", "-i", n.base + n.modifier, "-f", charmap, strings.Fields(locale)[0]}
	if selected.Exists() {
		if err := enable(env.On(h), selected, n.normal(), argv[5]+" "+charmap); err != nil {
			return err
		}
		if err := selected.Save(h); err != nil {
			return err
		}
		argv = []string{"locale-gen", "--keep-existing"}
	} else if err := checkSources(h, n.base+n.modifier, charmap); err != nil {
		return err
	}
	foresee := func() error { return sysconf.Put(h, compiled.Join(n.normal()).Join("LC_IDENTIFICATION"), "") }
	host.KeepPaths(ctx, h, compiled.Join("locale-archive"), compiled.Join(n.normal()))
	said, err := tool.RunOrForesee(ctx, h, host.Command{Argv: argv, Foreseen: true}, foresee)
	if err != nil {
		return err
	}
	// locale-gen succeeds even if a locale does not compile.
	if made, err := IsAvailable(h, locale); !made {
		return cmp.Or(err, fmt.Errorf("%s did not generate %s: %s", argv[0], locale, said))
	}
	return nil
}

func checkSources(view host.FileView, source, charmap string) error {
	const sources host.Path = "/usr/share/i18n"
	if !sysconf.HasKernel(view) {
		return nil
	}
	if !sysconf.Exists(view, sources.Join("locales").Join(source)) {
		return host.Missing("the sources of the locale %s are not installed", source)
	}
	path := sources.Join("charmaps").Join(charmap)
	if !sysconf.Exists(view, path) && !sysconf.Exists(view, path+".gz") {
		return host.Missing("there is no character map %s in %s", charmap, path.Dir())
	}
	return nil
}

func readSupported(env *minion.Env) (*sysconf.Table[offer], error) {
	return sysconf.Read(env, "/usr/share/i18n/SUPPORTED", parseOffer)
}

// enable selects a locale, as the list of supported ones spells it or, without such a list, as line.
func enable(env *minion.Env, selected *sysconf.Table[offer], normal, line string) error {
	isIt := func(o *offer) bool { return o.generates(normal) }
	if selected.Index(func(o *offer) bool { return isIt(o) && !o.commented }) >= 0 {
		return nil
	}
	if i := selected.Index(isIt); i >= 0 {
		selected.Splice(i, i+1, selected.Lines[i].Entry.line)
		return nil
	}
	supported, err := readSupported(env)
	if err != nil {
		return err
	}
	if offers := supported.Select(isIt); offers != nil {
		line = offers[0].line
	} else if supported.Exists() {
		return fmt.Errorf("%s does not list the locale %s", supported.Path, strings.Fields(line)[0])
	}
	selected.Append(line)
	return nil
}
