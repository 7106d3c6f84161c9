package locale

import (
	"cmp"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/sysconf"
)

type variable struct{ name, text string }

func parseVariable(line string) variable {
	name, text, _ := strings.Cut(strings.TrimSpace(line), "=")
	return variable{name, strings.Trim(text, `"'`)}
}

func isLang(v *variable) bool { return v.name == "LANG" }

// Settings is the file that holds the machine's locale.
type Settings struct {
	table *sysconf.Table[variable]
	env   *minion.Env
}

// ReadSettings reads /etc/default/locale on Debian, where newer releases link it to /etc/locale.conf, and
// that file elsewhere.
func ReadSettings(env *minion.Env) (Settings, error) {
	path := host.Path("/etc/locale.conf")
	if sysconf.Exists(env.View(), "/etc/debian_version") {
		path = "/etc/default/locale"
	}
	table, err := sysconf.Read(env, path, parseVariable)
	return Settings{table, env}, err
}

// Lang returns the variable LANG.
func (s Settings) Lang() (lang string) {
	for _, v := range s.table.Select(isLang) {
		lang = v.text
	}
	return lang
}

// SetLang sets LANG, and keeps the other variables.
func (s Settings) SetLang(h host.Host, locale string) error {
	if err := cmp.Or(check(locale), sysconf.OneWord("a locale", locale)); err != nil {
		return err
	}
	if err := s.checkKnown(h, locale); err != nil {
		return err
	}
	first := s.table.Index(isLang)
	s.table.Delete(isLang)
	if first < 0 {
		first = len(s.table.Lines)
	}
	s.table.Splice(first, first, "LANG="+locale)
	return s.table.SaveWithParents(h)
}

// checkKnown refuses a locale that is not there, and that cannot be generated either.
func (s Settings) checkKnown(h host.Host, locale string) error {
	available, err := IsAvailable(h, locale)
	if available || err != nil {
		return err
	}
	supported, err := readSupported(s.env.On(h))
	if err != nil {
		return err
	}
	normal := parseName(locale).normal()
	if supported.Exists() && supported.Index(func(o *offer) bool { return o.generates(normal) }) < 0 {
		return host.Missing("%s does not list the locale %s", supported.Path, locale)
	}
	return nil
}
