package mysql

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
)

// optionFile reads what the client library takes from a file such as my.cnf. The program itself would let the
// file's password beat a state's, and would take options that change its output.
type optionFile struct {
	view    host.View
	groups  []string
	options map[string]string
}

func clientGroups(own string) []string {
	return []string{"client", "client-server", "client-mariadb", own}
}

// read skips a missing file, as the library does.
func (f optionFile) read(name string, depth int) error {
	const deepest = 10
	if name == "" {
		return nil
	}
	if depth > deepest {
		return fmt.Errorf("%s: the option files include each other", name)
	}
	if rest, atHome := strings.CutPrefix(name, "~/"); atHome {
		home, _ := host.Getenv(f.view, "HOME")
		name = home + "/" + rest
	}
	path, err := host.ParsePath(name)
	if err != nil {
		return err
	}
	text, err := host.ReadFile(f.view, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return f.parse(string(text), depth)
}

func (f optionFile) parse(text string, depth int) error {
	wanted := false
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimSpace(line)
		switch word, rest, _ := strings.Cut(line, " "); {
		case word == "!include" || word == "!includedir":
			if err := f.include(strings.TrimSpace(rest), word == "!includedir", depth+1); err != nil {
				return err
			}
		case strings.HasPrefix(line, "["):
			group, _, _ := strings.Cut(line[1:], "]")
			wanted = slices.Contains(f.groups, strings.TrimSpace(group))
		case wanted:
			name, setting, _ := strings.Cut(line, "=")
			f.options[strings.ReplaceAll(strings.TrimSpace(name), "_", "-")] = unquote(strings.TrimSpace(setting))
		}
	}
	return nil
}

func (f optionFile) include(name string, isDir bool, depth int) error {
	if !isDir {
		return f.read(name, depth)
	}
	dir, err := host.ParsePath(name)
	if err != nil {
		return err
	}
	members, err := host.Tree(f.view, dir, 1)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, member := range members {
		if !strings.HasSuffix(string(member.Path), ".cnf") {
			continue
		}
		if err := f.read(string(member.Path), depth); err != nil {
			return err
		}
	}
	return nil
}

// unquote ends a value at its closing quote, or else at a comment.
func unquote(setting string) string {
	unescape := strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, `\n`, "\n", `\t`, "\t", `\r`, "\r", `\s`, " ")
	isQuoted := strings.HasPrefix(setting, `"`) || strings.HasPrefix(setting, `'`)
	for i := 1; isQuoted && i < len(setting); i++ {
		if setting[i] == setting[0] {
			return unescape.Replace(setting[1:i])
		}
		if setting[i] == '\\' {
			i++
		}
	}
	setting, _, _ = strings.Cut(setting, "#")
	return unescape.Replace(strings.TrimSpace(setting))
}

// arguments spells the options that say where and how to connect, which the password is not among.
func arguments(options map[string]string) []string {
	var argv []string
	for _, name := range slices.Sorted(maps.Keys(options)) {
		isAddress := slices.Contains([]string{"host", "port", "socket", "user", "protocol"}, name)
		isTLS := strings.HasPrefix(strings.TrimPrefix(name, "skip-"), "ssl") || strings.HasPrefix(name, "tls-")
		switch {
		case name == "ssl-passphrase": // arguments are public
		case (isAddress || isTLS) && options[name] != "":
			argv = append(argv, "--"+name+"="+options[name])
		case isTLS:
			argv = append(argv, "--"+name)
		}
	}
	return argv
}
