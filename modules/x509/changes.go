package x509

import (
	"time"

	"gosalt/internal/value"
)

// Changes says how a file differs from its description, with the keys of Salt's x509_v2.
type Changes struct{ *value.Dict }

// Note adds an entry if something differs.
func (c Changes) Note(name string, differs bool, detail value.Value) {
	if differs {
		c.With(name, detail)
	}
}

// Flag is Note without a detail.
func (c Changes) Flag(name string, differs bool) { c.Note(name, differs, value.Bool(true)) }

// NoteEncoding compares that of a file.
func (c Changes) NoteEncoding(old Bundle, wanted Encoding) {
	c.Note("encoding", old.Encoding != wanted, value.Str(wanted))
}

// NoteExpiry flags an end that is fewer days away than least. Zero days never do.
func (c Changes) NoteExpiry(end time.Time, least int) {
	c.Flag("expiration", least > 0 && end.Before(time.Now().AddDate(0, 0, least)))
}

func (c Changes) noteDigest(der []byte, wanted Digest) {
	c.Note("digest", !envelope(der).hasDigest(wanted), value.Str(wanted))
}

func (c Changes) noteSubject(had, wanted Name) {
	c.Note("subject_name", !had.Equal(wanted), value.Str(wanted.String()))
}

// Only reports whether nothing differs but these.
func (c Changes) Only(names ...string) bool {
	others := c.Copy()
	for _, name := range names {
		others.Delete(value.Str(name))
	}
	return others.Len() == 0
}

// itemChanges names the members of a set that differ.
type itemChanges struct{ added, changed, removed []string }

func (i itemChanges) any() bool { return len(i.added)+len(i.changed)+len(i.removed) > 0 }

func (c Changes) noteItems(name string, items itemChanges) {
	c.Note(name, items.any(), value.NewDict().With("added", value.Strings(items.added)).
		With("changed", value.Strings(items.changed)).With("removed", value.Strings(items.removed)))
}
