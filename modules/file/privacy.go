package file

import (
	"cmp"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/secret"
	"gosalt/internal/value"
)

// Showing is the argument that says how much of a file's text a report has.
type Showing struct {
	ShowChanges *bool `salt:"show_changes|show_diff" doc:"Set to false to keep the text out of the report, or to true to show the values of a private file too."`
}

// Hides reports whether the author asked for no text at all.
func (s Showing) Hides() bool { return s.ShowChanges != nil && !*s.ShowChanges }

// Shows reports whether the author asked for all of it.
func (s Showing) Shows() bool { return s.ShowChanges != nil && *s.ShowChanges }

// Disclosure decides what a report has of a file.
func (s Showing) Disclosure(env *minion.Env, private bool) Disclosure {
	switch {
	case s.Hides():
		return NoText
	case private && !s.Shows() && !env.ShowSecrets:
		return NoValues
	}
	return AllText
}

// IsPrivateMode reports whether a mode, which may be nil, keeps other users from reading.
func IsPrivateMode(mode *host.Mode) bool { return mode != nil && *mode&0o004 == 0 }

// IsPrivate reports whether other users cannot read a file, as it is or once it has mode, which may be nil.
// The file need not exist, and at is past any links.
func IsPrivate(view host.View, at host.Path, existing host.Info, mode *host.Mode) bool {
	if existing.Kind == host.File {
		return IsPrivateMode(&existing.Mode) || IsPrivateMode(mode) || IsClosed(view, at.Dir())
	}
	return IsPrivateMode(cmp.Or(mode, new(0o666&^view.Umask()))) || IsClosed(view, at.Dir())
}

// IsClosed reports whether other users cannot enter a folder, such as /root/.config, or one above it.
func IsClosed(view host.View, dir host.Path) bool {
	for ; dir != "/"; dir = dir.Dir() {
		info, err := view.Stat(dir)
		if err == nil && info.Mode&0o001 == 0 && !isTemporary(view, dir) {
			return true
		}
	}
	return false
}

// isTemporary knows the folders that mktemp and the like close, whatever they are for: by their name, or by
// their place right in a sticky folder.
func isTemporary(view host.View, dir host.Path) bool {
	const sticky = 0o1000
	if name := dir.Base(); strings.HasPrefix(name, "tmp") && len(name) >= len("tmpXXXXXXXX") {
		return true
	}
	above, err := view.Stat(dir.Dir())
	return err == nil && above.Mode&sticky != 0
}

// Disclosure is how much of a file's text a report has.
type Disclosure uint8

// The degrees. The zero one is safe for any file.
const (
	NoValues Disclosure = iota
	NoText
	AllText
)

// TextDiff is empty for equal texts.
func (d Disclosure) TextDiff(old, updated string) string {
	switch {
	case old == updated, d == AllText:
		return TextDiff(old, updated)
	case d == NoText:
		return Hidden
	}
	// A last line without an ending would run into the next line of the diff, and mask that one's sign.
	diff := TextDiff(terminated(old), terminated(updated))
	if diff == "" {
		diff = TextDiff(old, updated)
	}
	return DiffWithoutValues(diff)
}

// Data returns changes that hold a file's settings as data, with values masked. In any file it masks those
// under a secret's key, and one that a secret replaces: the pillar no longer knows them.
func (d Disclosure) Data(env *minion.Env, changes *value.Dict) *value.Dict {
	if d == AllText && env.ShowSecrets {
		return changes
	}
	return masking{known: env.Keyring.Secrets, all: d != AllText}.dict(changes, false)
}

// NoValue is Salt's word for the old value of a key that a merge adds.
const NoValue = value.Str("<_null_>")

type masking struct {
	known *secret.Set
	all   bool
}

func (m masking) dict(data *value.Dict, isSecret bool) *value.Dict {
	replacement, _ := cmp.Or(data.Field("after"), data.Field("new")).(value.Str)
	isSecret = isSecret || m.known.Text(string(replacement)) != string(replacement)
	shown := value.NewDict()
	for key, item := range data.All() {
		name := value.Text(key)
		isSide := slices.Contains([]string{"before", "after", "old", "new"}, name)
		shown.Set(key, m.apply(item, isSecret && isSide || secret.IsSecretKey(name)))
	}
	return shown
}

func (m masking) apply(data value.Value, isSecret bool) value.Value {
	switch data := data.(type) {
	case *value.Dict:
		return m.dict(data, isSecret)
	case *value.List:
		shown := value.NewList()
		for _, item := range data.Items {
			shown.Append(m.apply(item, isSecret))
		}
		return shown
	}
	if !m.all && !isSecret || value.IsNone(data) || value.Equal(data, NoValue) {
		return data
	}
	return value.Str(secret.Mask)
}
