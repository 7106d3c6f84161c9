package host

import (
	"slices"
	"strings"
)

// SystemPath is where a server keeps its programs.
const SystemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// Getenv returns a variable that commands start with, and whether it is set.
func Getenv(view ProcessView, name string) (string, bool) { return Variable(view.Environ(), name) }

// Variable finds name in NAME=value pairs, of which the last counts.
func Variable(environ []string, name string) (string, bool) {
	for _, pair := range slices.Backward(environ) {
		if key, text, _ := strings.Cut(pair, "="); key == name {
			return text, true
		}
	}
	return "", false
}

// WithVariable returns a copy of environ with name set, or removed if text is nil.
func WithVariable(environ []string, name string, text *string) []string {
	environ = slices.DeleteFunc(slices.Clone(environ), func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
	if text != nil {
		environ = append(environ, name+"="+*text)
	}
	return environ
}

// Which finds a program on PATH or else, as Salt does, in the system's folders.
func Which(view View, name string) (Path, bool) {
	search, _ := Getenv(view, "PATH")
	return WhichIn(view, name, search+":"+SystemPath)
}

// WhichIn finds a program in a list of folders such as PATH, ignoring the relative ones.
// An absolute name is taken as it is.
func WhichIn(view FileView, name, search string) (Path, bool) {
	if strings.HasPrefix(name, "/") {
		search = "/"
	}
	for folder := range strings.SplitSeq(search, ":") {
		if !strings.HasPrefix(folder, "/") {
			continue
		}
		path := Path(folder).Join(name)
		if info, err := view.Stat(path); err == nil && info.Kind == File && info.Mode&0o111 != 0 {
			return path, true
		}
	}
	return "", false
}
