package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strings"

	"gosalt/internal/host"
)

// The first extraction of a run drops the oldest records past these bounds.
const (
	maxArchives     = 4096
	maxArchiveBytes = 64 << 20
)

// Archive is the record of an extraction. Each has its own file, archives/DESTINATION-ID.json with both
// parts hashed, so that a run reads and writes only the records of its own states, once each.
type Archive struct {
	Destination host.Path `json:"destination"`
	// Digest identifies the archive, as algorithm=hex.
	Digest string `json:"digest"`
	// Origin and Selection are the Fingerprint of its URL, and of the options that pick and rename members.
	Origin    string `json:"origin,omitempty"`
	Selection string `json:"selection,omitempty"`
	// Unfinished marks an extraction that began and did not end. Its Dirs are the folders that it had to make.
	Unfinished bool `json:"unfinished,omitempty"`
	// Dirs, Files and Links are relative to Destination, so that a later run can check them without the archive.
	Dirs  []string `json:"dirs,omitempty"`
	Files []string `json:"files,omitempty"`
	Links []string `json:"links,omitempty"`
}

// Fingerprint stands for a text that may hold a password.
func Fingerprint(text string) string { return hashedKey(text) }

func (j *Journal) archiveDir() host.Path { return j.dir.Join("archives") }

func (j *Journal) archiveRecord(id string, destination host.Path) document[Archive] {
	return document[Archive]{path: j.archiveDir().Join(hashedKey(string(destination)) + "-" + hashedKey(id) + ".json")}
}

// Archive returns what the state with this ID last extracted into destination, or the zero Archive.
func (j *Journal) Archive(view host.FileView, id string, destination host.Path) Archive {
	return readArchive(view, j.archiveRecord(id, destination).path)
}

// readArchive takes a damaged record for none, since the archive itself can tell what is missing.
func readArchive(view host.FileView, path host.Path) Archive {
	record, err := document[Archive]{path: path}.load(view)
	if err != nil || !record.isSound() {
		return Archive{}
	}
	return record
}

func (a Archive) isSound() bool {
	names := slices.Concat(a.Dirs, a.Files, a.Links)
	if slices.ContainsFunc(names, func(name string) bool { return !filepath.IsLocal(name) }) {
		return false
	}
	algorithm, _, _ := strings.Cut(a.Digest, "=")
	_, err := host.NewHash(algorithm)
	return a.Unfinished || err == nil && len(names) > 0
}

// SetArchive records an extraction.
func (j *Journal) SetArchive(h host.Host, id string, archive Archive) error {
	record := j.archiveRecord(id, archive.Destination)
	for path, kind := range map[host.Path]host.Kind{j.archiveDir(): host.Dir, record.path: host.File} {
		if info, err := h.Stat(path); err != nil || info.Kind == kind {
			continue
		}
		if err := h.Remove(path); err != nil {
			return err
		}
	}
	if !j.archivesPruned.Swap(true) {
		if err := j.pruneArchives(h); err != nil {
			return err
		}
	}
	if err := MakeDir(h, j.dir); err != nil {
		return err
	}
	return record.save(h, archive)
}

// ExtractedByOthers returns the files that states with other IDs have extracted into destination.
func (j *Journal) ExtractedByOthers(view host.FileView, id string, destination host.Path) map[string]bool {
	files := map[string]bool{}
	for _, other := range j.otherArchives(view, id, destination) {
		for _, name := range other.Files {
			files[name] = true
		}
	}
	return files
}

// ForgetOverwritten drops the records of other states whose files have all been overwritten, so that
// going back to an ID such as tool-1.0 extracts that release again.
func (j *Journal) ForgetOverwritten(h host.Host, id string, archive Archive) error {
	written := slices.Sorted(slices.Values(archive.Files))
	survives := func(name string) bool {
		_, found := slices.BinarySearch(written, name)
		return !found
	}
	for path, other := range j.otherArchives(h, id, archive.Destination) {
		if other.Unfinished || slices.ContainsFunc(other.Files, survives) {
			continue
		}
		if err := h.Remove(path); err != nil {
			return err
		}
	}
	return nil
}

func (j *Journal) otherArchives(view host.FileView, id string, destination host.Path) map[host.Path]Archive {
	others := map[host.Path]Archive{}
	prefix := hashedKey(string(destination))
	own := j.archiveRecord(id, destination).path
	for _, record := range j.listArchives(view) {
		if path := j.archiveDir().Join(record.Name); path != own && strings.HasPrefix(record.Name, prefix) {
			others[path] = readArchive(view, path)
		}
	}
	return others
}

func (j *Journal) listArchives(view host.FileView) []host.Info {
	records, _ := view.ReadDir(j.archiveDir()) // records are only advice
	return records
}

func (j *Journal) pruneArchives(h host.Host) error {
	records := j.listArchives(h)
	slices.SortStableFunc(records, func(a, b host.Info) int { return b.ModTime.Compare(a.ModTime) })
	var size int64
	for i, record := range records {
		size += record.Size
		if i < maxArchives && size <= maxArchiveBytes {
			continue
		}
		if err := h.Remove(j.archiveDir().Join(record.Name)); err != nil {
			return err
		}
	}
	return nil
}

// hashedKey keeps IDs and names out of the journal: a command line may hold a secret.
func hashedKey(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}
