package file

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// MaxEditSize is the largest file that is edited, which happens in memory.
const MaxEditSize = 64 << 20

const byteOrderMark = "\uFEFF"

// Document is a text file that has been read for editing.
type Document struct {
	// Path is the file itself, past any links.
	Path host.Path
	// Info is of kind Absent if the file has yet to be made.
	Info host.Info
	// Text leaves out a byte order mark, which Save puts back.
	Text string

	mark  string
	codec codec
	// onErrors is encoding_errors.
	onErrors string
}

// ReadDocument reads a text file. A missing one is host.Missing, unless it is optional.
func ReadDocument(view host.View, name Name, optional bool) (Document, error) {
	return Encoded{}.ReadDocument(view, name, optional)
}

// ReadDocument reads a file in this encoding, which Save then writes.
func (e Encoded) ReadDocument(view host.View, name Name, optional bool) (Document, error) {
	return Encoding{Encoded: e, OnErrors: strict}.ReadDocument(view, name, optional)
}

// ReadDocument takes a file with stray bytes too, unless errors are strict. Those bytes stay as they are.
func (e Encoding) ReadDocument(view host.View, name Name, optional bool) (doc Document, err error) {
	doc.onErrors = cmp.Or(e.OnErrors, strict)
	if doc.Path, err = name.Resolve(view); err != nil {
		return doc, err
	}
	doc.Info, err = host.OrAbsent(view.Lstat(doc.Path))
	switch {
	case err != nil:
		return doc, err
	case !doc.Exists() && optional:
		return doc.holding(nil, e.Charset)
	case !doc.Exists():
		return doc, host.Missing("%s: file not found", name)
	case doc.Info.Kind != host.File:
		return doc, fmt.Errorf("%s is not a regular file", name)
	case doc.Info.Size > MaxEditSize:
		return doc, fmt.Errorf("%s is larger than the limit of %d MiB for an edit", name, MaxEditSize>>20)
	}
	data, err := host.ReadFile(view, doc.Path)
	if err != nil {
		return doc, err
	}
	return doc.holding(data, e.Charset)
}

func (d Document) holding(data []byte, charset Charset) (_ Document, err error) {
	if d.codec, err = charset.codec(data); err != nil {
		return d, err
	}
	text, exact := d.codec.decode(data)
	if !exact {
		return d, fmt.Errorf("cannot edit %s, which is not in the encoding %s", d.Path, charset)
	}
	isText, _ := IsText(host.Bytes(text)) // reading memory cannot fail
	if !isText && (d.onErrors == strict || strings.Contains(text, "\x00")) {
		return d, fmt.Errorf("cannot edit %s, which is a binary file; if it is text such as UTF-16, set encoding", d.Path)
	}
	d.Text = strings.TrimPrefix(text, byteOrderMark)
	d.mark = text[:len(text)-len(d.Text)]
	if text == "" {
		d.mark = d.codec.mark
	}
	return d, nil
}

// Exists reports whether the file was there.
func (d Document) Exists() bool { return d.Info.Kind != host.Absent }

// Save replaces the text, after making the backup if there is a suffix.
func (d Document) Save(h host.Host, text string, backup Suffix, attrs host.Attrs) error {
	content, err := d.codec.encode(d.mark+text, cmp.Or(d.onErrors, strict))
	if err != nil {
		return err
	}
	if backup != "" && d.Exists() {
		if err := CopyFile(h, d.Path, d.Path+host.Path(backup)); err != nil {
			return fmt.Errorf("cannot make the backup: %w", err)
		}
	}
	return h.PutFile(d.Path, content, attrs)
}

// Suffix ends the name of a backup beside the file. It is empty for no backup, which is written as false.
type Suffix string

func (s *Suffix) DecodeArg(given value.Value) error {
	switch {
	case !value.Truth(given):
		return nil
	case given == value.Bool(true):
		*s = ".bak"
		return nil
	}
	return args.Decode((*string)(s), given)
}

// Saving holds the arguments that say how an edit is written and shown.
type Saving struct {
	Backup Suffix `salt:"backup" default:".bak" doc:"The suffix of a copy of the file as it was, or false for none."`
	Showing
}

// Change describes an edit as Salt does: by its diff, or else by whether there is one.
// The file is to get mode, which may be nil.
func (s Saving) Change(env *minion.Env, doc Document, updated string, mode *host.Mode) value.Value {
	if s.Hides() {
		return value.Bool(doc.Text != updated)
	}
	private := IsPrivate(env.View(), doc.Path, doc.Info, mode)
	return value.Str(s.Disclosure(env, private).TextDiff(doc.Text, updated))
}

// rewrite is the course of an execution function that edits a file.
func (s Saving) rewrite(env *minion.Env, h host.Host, doc Document, dryRun bool, edit func(string) (string, error)) (value.Value, error) {
	updated, err := edit(doc.Text)
	if err == nil && updated != doc.Text && !dryRun {
		err = doc.Save(h, updated, s.Backup, host.Attrs{})
	}
	if err != nil {
		return nil, err
	}
	return s.Change(env, doc, updated, nil), nil
}

// diffOrFalse is for the functions that answer False where others give an empty diff.
func diffOrFalse(change value.Value, err error) (value.Value, error) {
	if !value.Truth(change) {
		change = value.Bool(false)
	}
	return change, err
}

// lineEnding returns the ending of the first line, which new lines copy.
func lineEnding(text string) string {
	if first, _, ok := strings.Cut(text, "\n"); ok && strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}

// terminated returns text with its last line ended, so that more can follow.
func terminated(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + lineEnding(text)
}

func withoutEnding(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
}

// SplitLines returns the lines of text without their endings.
func SplitLines(text string) []string {
	lines := slices.Collect(strings.Lines(text))
	for i, line := range lines {
		lines[i] = withoutEnding(line)
	}
	return lines
}

func endEach(lines []string, ending string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, ending) + ending
}
