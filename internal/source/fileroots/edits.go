package fileroots

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// maxCompared is the size above which a file counts as edited, unless git knows both versions.
const maxCompared = 64 << 20

// Edits are the paths at which two versions of some roots differ. The zero Edits are none.
type Edits struct {
	// paths also has each folder above one, up to ".".
	paths map[string]bool
	// reshaped says that an SLS file has come or gone.
	reshaped bool
	// Files has each version of each edited file.
	Files []*File
}

// Any reports whether anything differs.
func (e *Edits) Any() bool { return len(e.paths) > 0 }

// Has reports whether a file differs, or anything below a folder.
func (e *Edits) Has(relative string) bool {
	return e.paths[path.Clean(strings.TrimLeft(relative, "/"))]
}

func (e *Edits) add(versions ...*File) {
	if e.paths == nil {
		e.paths = map[string]bool{".": true}
	}
	name := versions[0].Path
	e.reshaped = e.reshaped || path.Ext(name) == ".sls" && (len(versions) == 1 || kindOf(versions[0]) != kindOf(versions[1]))
	for ; name != "."; name = path.Dir(name) {
		e.paths[name] = true
	}
	e.Files = append(e.Files, versions...)
}

// Compare returns the edits, and whether they are all known. sameName tells whether two files' Names mean one place.
func Compare(old, updated *Roots, sameName func(old, updated string) bool) (*Edits, bool) {
	isUnlisted := func(root Root) bool { return root.Env == AnyEnv || root.As != "" }
	if !slices.Equal(old.Envs(), updated.Envs()) || slices.ContainsFunc(slices.Concat(old.roots, updated.roots), isUnlisted) {
		return nil, false
	}
	edits := &Edits{}
	// One root may lie within another.
	alike := map[string]bool{}
	for _, env := range updated.Envs() {
		before, oldErr := old.withoutGit(env)
		after, newErr := updated.withoutGit(env)
		if oldErr != nil || newErr != nil {
			return nil, false
		}
		for name, file := range after {
			switch earlier := before[name]; {
			case earlier == nil:
				edits.add(file)
			case kindOf(earlier) != kindOf(file) || earlier.Target != file.Target:
				edits.add(earlier, file)
			case !file.Info.Mode().IsRegular():
			case sameName(earlier.Name, file.Name) && (alike[file.Name] || sameContent(earlier, file)):
				alike[file.Name] = true
			default:
				edits.add(earlier, file)
			}
		}
		for name, file := range before {
			if after[name] == nil {
				edits.add(file)
			}
		}
	}
	return edits, true
}

// withoutGit leaves out a submodule's .git, which no revision has.
func (r *Roots) withoutGit(env string) (map[string]*File, error) {
	files, err := r.List(env, "")
	byPath := make(map[string]*File, len(files))
	for _, file := range files {
		if !strings.Contains("/"+file.Path+"/", "/.git/") {
			byPath[file.Path] = file
		}
	}
	return byPath, err
}

// kindOf returns as much of a mode as git keeps.
func kindOf(file *File) fs.FileMode { return file.Info.Mode() & (fs.ModeType | 0o100) }

func sameContent(a, b *File) bool {
	if id := a.ContentID(); id != "" && id == b.ContentID() {
		return true
	}
	if a.Size() != b.Size() || a.Size() > maxCompared {
		return false
	}
	second, err := b.bytes()
	if err != nil {
		return false
	}
	if a.ContentID() == blobID(second) {
		return true
	}
	first, err := a.bytes()
	return err == nil && bytes.Equal(first, second)
}

// blobID is git's usual name for a content, which spares asking git for that.
func blobID(content []byte) string {
	digest := sha1.New()
	fmt.Fprintf(digest, "blob %d\x00", len(content))
	digest.Write(content)
	return hex.EncodeToString(digest.Sum(nil))
}

func (f *File) bytes() ([]byte, error) {
	reader, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	content := make([]byte, f.Size())
	_, err = io.ReadFull(reader, content)
	return content, err
}

// Watching returns the same roots, which call touched whenever an answer may rest on one of the edits.
func (r *Roots) Watching(edits *Edits, touched func()) *Roots {
	return &Roots{store: r.store, edits: edits, touched: touched}
}

func (r *Roots) note(relative string) {
	if r.edits != nil && r.edits.Has(relative) {
		r.touched()
	}
}
