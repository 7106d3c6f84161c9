package test

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/afero"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/overlay"
	"gosalt/internal/minion/secret"
	"gosalt/internal/value"
	"gosalt/modules/file"
)

// maxSnapshotFile is the size past which a snapshot holds a file's digest in place of its text.
const maxSnapshotFile = 256 << 10

func (c *Case) snapshotFile() string {
	words := strings.FieldsFunc(strings.ToLower(c.title), func(char rune) bool { return !unicode.IsLetter(char) && !unicode.IsDigit(char) })
	return path.Join(path.Dir(c.file()), "snapshots", strings.TrimSuffix(path.Base(c.file()), Suffix), strings.Join(words, "-")+".snap")
}

func (j *judge) compareSnapshot() error {
	plain, err := j.snapshot()
	if err != nil {
		return err
	}
	// It gets committed, so secrets are always masked.
	text := strings.ReplaceAll(j.run.Env.Keyring.Secrets.Document(plain), "\r", `\r`)
	fsys, name := j.project.Fs, j.snapshotFile()
	stored, err := diag.ReadSource(fsys, name, name)
	var old string
	if err == nil {
		old = strings.ReplaceAll(stored.Text, "\r\n", "\n")
	}
	switch {
	case old == text:
		return nil
	case j.update:
		return errors.Join(fsys.MkdirAll(path.Dir(name), 0o755), afero.WriteFile(fsys, name, []byte(text), 0o644))
	case differsOnlyInMasks(old, strings.ReplaceAll(plain, "\r", `\r`)):
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no snapshot %s yet; write it with --update", name)
	case err != nil:
		return err
	}
	return j.quote(fmt.Errorf("the result differs from %s (- stored, + now); --update accepts it", name), file.TextDiff(old, text))
}

// differsOnlyInMasks keeps a stored snapshot good when a release masks more, or less, than the one that wrote it.
func differsOnlyInMasks(stored, plain string) bool {
	return slices.EqualFunc(strings.Split(stored, "\n"), strings.Split(plain, "\n"), func(masked, line string) bool {
		parts := strings.Split(masked, secret.Mask)
		for i, part := range parts {
			parts[i] = regexp.QuoteMeta(part)
		}
		matches, _ := regexp.MatchString("^"+strings.Join(parts, ".+")+"$", line)
		return masked == line || matches
	})
}

// snapshot lists the states in order and then all that they wrote.
func (j *judge) snapshot() (string, error) {
	var out strings.Builder
	out.WriteString("== states\n")
	for _, chunk := range j.run.Job.Chunks() {
		fmt.Fprintf(&out, "%s  %s  %s\n", chunk.ID, chunk.FullFunction(), value.Repr(value.Str(chunk.Name)))
	}
	machine, settings := j.run.Machine, j.run.Env.Config
	for _, change := range machine.Changes() {
		if state := settings.StateDir(); state.Holds(change.Path) || change.Path.Holds(state) {
			continue
		}
		if err := describe(&out, machine, change); err != nil {
			return "", err
		}
	}
	return out.String(), nil
}

func describe(out *strings.Builder, machine host.View, change overlay.Change) error {
	after := change.After
	switch after.Kind {
	case host.Absent:
		fmt.Fprintf(out, "== %s is removed\n", change.Path)
	case host.Symlink:
		fmt.Fprintf(out, "== %s -> %s\n", change.Path, after.Target)
	case host.File:
		fmt.Fprintf(out, "== %s %s %d:%d\n", change.Path, after.Mode, after.UID, after.GID)
		return describeContent(out, machine, change.Path)
	default:
		fmt.Fprintf(out, "== %s/ %s %d:%d\n", change.Path, after.Mode, after.UID, after.GID)
	}
	return nil
}

func describeContent(out *strings.Builder, machine host.View, path host.Path) error {
	content, err := machine.Content(path)
	if err != nil {
		return err
	}
	if content.Size() <= maxSnapshotFile {
		data, err := host.ReadAll(content)
		if text := string(data); err == nil && utf8.ValidString(text) && !strings.Contains(text, "\x00") {
			writeText(out, text)
			return nil
		}
	}
	digest, err := host.DigestOf(content, "sha256")
	fmt.Fprintln(out, digest)
	return err
}

// writeText leaves out the bodies of keys and certificates, which are new at each run.
func writeText(out *strings.Builder, text string) {
	inPEM := false
	for line := range strings.Lines(text) {
		inPEM = inPEM && !strings.Contains(line, "-----END ")
		if !inPEM {
			out.WriteString(line)
		}
		inPEM = inPEM || strings.HasPrefix(strings.TrimSpace(line), "-----BEGIN ")
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		out.WriteString("\n\\ No newline at end of file\n")
	}
}
