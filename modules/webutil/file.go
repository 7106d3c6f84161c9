package webutil

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/value"
	"gosalt/modules/file"
)

// User is a name that a line of the file can hold.
type User string

func (u *User) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	if err != nil {
		return err
	}
	if text == "" || text[0] == '#' || text != strings.TrimSpace(text) || strings.ContainsAny(text, ":\x00\r\n") {
		return args.Mismatch("a name without a colon, a line break, outer blanks or a leading #", given)
	}
	*u = User(text)
	return nil
}

// File is a password file as it was read. It need not exist.
type File struct{ doc file.Document }

func Read(view host.View, path host.Path) (File, error) {
	doc, err := file.ReadDocument(view, file.Name(path), true)
	return File{doc}, err
}

// entry splits a line as Apache does, which allows a further field behind the hash.
func entry(line string) (user User, hash string) {
	name, rest, found := strings.Cut(strings.TrimSpace(line), ":")
	if !found {
		return "", ""
	}
	hash, _, _ = strings.Cut(rest, ":")
	return User(name), hash
}

// Hash returns the first of a user's, which is the one that counts.
func (f File) Hash(user User) (hash string, found bool) {
	for line := range strings.Lines(f.doc.Text) {
		if name, hash := entry(line); name == user {
			return hash, true
		}
	}
	return "", false
}

func (f File) Has(user User) bool {
	_, found := f.Hash(user)
	return found
}

// Verify starts htpasswd only for a kind of hash that is not known here.
func (f File) Verify(ctx context.Context, view host.View, user User, password Password) (bool, error) {
	hash, found := f.Hash(user)
	if !found {
		return false, nil
	}
	if matches, known := password.matches(hash); known {
		return matches, nil
	}
	const mismatch = 3
	command := tool.Command("htpasswd", "-vi", "--", string(f.doc.Path), string(user))
	command.Stdin = string(password) + "\n"
	_, err := tool.Ask(ctx, view, command)
	if tool.Exited(err, mismatch) {
		return false, nil
	}
	return err == nil, err
}

// CheckParent fails if the file is new, and has no folder to go into.
func (f File) CheckParent(view host.FileView) error {
	_, err := view.Stat(f.doc.Path.Dir())
	if errors.Is(err, fs.ErrNotExist) {
		return host.Missing("cannot create %s, since its directory does not exist", f.doc.Path)
	}
	return err
}

// Set adds the user, or replaces the password. owner is for a new file, and may be empty.
func (f File) Set(ctx context.Context, h host.Host, user User, password Password, options Options, owner string) error {
	var attrs host.Attrs
	if owner != "" && !f.doc.Exists() {
		account, err := h.User(owner)
		if err != nil {
			return err
		}
		attrs = host.Attrs{UID: &account.UID, GID: &account.GID}
	}
	hash, err := password.hash(ctx, h, options)
	if err != nil {
		return err
	}
	return f.doc.Save(h, replaced(f.doc.Text, user, string(user)+":"+hash), "", attrs)
}

func (f File) Remove(h host.Host, user User) error {
	return f.doc.Save(h, replaced(f.doc.Text, user, ""), "", host.Attrs{})
}

// replaced puts wanted, which may be empty, in the place of all of a user's lines, or else at the end.
func replaced(text string, user User, wanted string) string {
	ending := "\n"
	if strings.Contains(text, "\r\n") {
		ending = "\r\n"
	}
	var edited strings.Builder
	for _, line := range append(file.SplitLines(text), string(user)+":") {
		if name, _ := entry(line); name != user {
			edited.WriteString(line + ending)
		} else if wanted != "" {
			edited.WriteString(wanted + ending)
			wanted = ""
		}
	}
	return edited.String()
}
