package file

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode"

	"gosalt/internal/host"
)

// Name is a path as a state writes it: absolute, or starting with ~ or ~user.
type Name string

// On returns the path that the name stands for on a machine.
func (n Name) On(view host.View) (host.Path, error) {
	rest, ok := strings.CutPrefix(string(n), "~")
	if !ok {
		return host.ParsePath(string(n))
	}
	user, below, _ := strings.Cut(rest, "/")
	home, err := homeOf(view, user)
	if errors.Is(err, fs.ErrNotExist) {
		return "", host.Missing("cannot expand %s: the user is not available", n)
	}
	if err != nil {
		return "", err
	}
	return host.ParsePath(home + "/" + below)
}

func (n Name) isRelative() bool {
	return !strings.HasPrefix(string(n), "/") && !strings.HasPrefix(string(n), "~")
}

func homeOf(view host.View, name string) (string, error) {
	if name != "" {
		user, err := view.User(name)
		return user.Home, err
	}
	if home, ok := getenv(view, "HOME"); ok {
		return home, nil
	}
	uid, _ := view.Self()
	user, err := view.UserByID(uid)
	return user.Home, err
}

// CheckParent fails unless the folder that holds path exists, or makedirs allows making it.
func CheckParent(view host.FileView, path host.Path, makedirs bool) error {
	info, err := host.OrAbsent(view.Stat(path.Dir()))
	switch {
	case err != nil, info.Kind == host.Dir:
		return err
	case info.Kind != host.Absent:
		return fmt.Errorf("the parent %s exists and is not a directory", path.Dir())
	case !makedirs:
		return host.Missing("Parent directory not present: %s; create it first, or set makedirs", path.Dir())
	}
	return nil
}

// MakeParents creates the missing folders above a file that will have attrs. As in Salt they get its
// owner, and dirMode or else its mode with a search bit for each class that has any access.
func MakeParents(h host.Host, path host.Path, attrs host.Attrs, dirMode *host.Mode) error {
	if dirMode == nil && attrs.Mode != nil {
		dirMode = new(*attrs.Mode & 0o777)
		for shift := 0; shift < 9; shift += 3 {
			if *dirMode>>shift&7 != 0 {
				*dirMode |= 1 << shift
			}
		}
	}
	return host.MakeDirs(h, path.Dir(), host.Attrs{UID: attrs.UID, GID: attrs.GID, Mode: dirMode})
}

// Expand replaces $NAME and ${NAME} with the environment's values, and leaves unknown names as they are.
func (n Name) Expand(view host.ProcessView) Name {
	var expanded strings.Builder
	rest := string(n)
	for {
		before, after, found := strings.Cut(rest, "$")
		expanded.WriteString(before)
		if !found {
			return Name(expanded.String())
		}
		name, tail := cutVariable(after)
		if text, ok := getenv(view, name); ok {
			expanded.WriteString(text)
			rest = tail
		} else {
			expanded.WriteByte('$')
			rest = after
		}
	}
}

func cutVariable(text string) (name, rest string) {
	if name, rest, closed := strings.Cut(text, "}"); closed && strings.HasPrefix(name, "{") {
		return name[1:], rest
	}
	rest = strings.TrimLeftFunc(text, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	return text[:len(text)-len(rest)], rest
}

func getenv(view host.ProcessView, name string) (string, bool) {
	for _, pair := range view.Environ() {
		if text, ok := strings.CutPrefix(pair, name+"="); ok {
			return text, true
		}
	}
	return "", false
}

// Resolve returns the path that the name leads to, past any links.
func (n Name) Resolve(view host.View) (host.Path, error) {
	path, err := n.On(view)
	if err != nil {
		return "", err
	}
	return view.Resolve(path)
}
