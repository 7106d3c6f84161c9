package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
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
	// Unfinished marks an extraction that began and did not end.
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
func (j *Journal) Archive(view host.FileView, id string, destination host.Path) (Archive, error) {
	return j.archiveRecord(id, destination).load(view)
}

// SetArchive records an extraction.
func (j *Journal) SetArchive(h host.Host, id string, archive Archive) error {
	if !j.archivesPruned.Swap(true) {
		if err := j.pruneArchives(h); err != nil {
			return err
		}
	}
	if err := MakeDir(h, j.dir); err != nil {
		return err
	}
	return j.archiveRecord(id, archive.Destination).save(h, archive)
}

// ExtractedByOthers returns the files that states with other IDs have extracted into destination.
func (j *Journal) ExtractedByOthers(view host.FileView, id string, destination host.Path) (map[string]bool, error) {
	files := map[string]bool{}
	return files, j.eachOtherArchive(view, id, destination, func(_ host.Path, other Archive) error {
		for _, name := range other.Files {
			files[name] = true
		}
		return nil
	})
}

// ForgetOverwritten drops the records of other states whose files have all been overwritten, so that
// going back to an ID such as tool-1.0 extracts that release again.
func (j *Journal) ForgetOverwritten(h host.Host, id string, archive Archive) error {
	written := slices.Sorted(slices.Values(archive.Files))
	survives := func(name string) bool {
		_, found := slices.BinarySearch(written, name)
		return !found
	}
	return j.eachOtherArchive(h, id, archive.Destination, func(path host.Path, other Archive) error {
		if slices.ContainsFunc(other.Files, survives) {
			return nil
		}
		return h.Remove(path)
	})
}

func (j *Journal) eachOtherArchive(view host.FileView, id string, destination host.Path, visit func(host.Path, Archive) error) error {
	records, err := j.listArchives(view)
	prefix, own := hashedKey(string(destination)), j.archiveRecord(id, destination).path
	for _, record := range records {
		if path := j.archiveDir().Join(record.Name); err == nil && path != own && strings.HasPrefix(record.Name, prefix) {
			var other Archive
			if other, err = (document[Archive]{path: path}).load(view); err == nil {
				err = visit(path, other)
			}
		}
	}
	return err
}

func (j *Journal) listArchives(view host.FileView) ([]host.Info, error) {
	records, err := view.ReadDir(j.archiveDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return records, err
}

func (j *Journal) pruneArchives(h host.Host) error {
	records, err := j.listArchives(h)
	slices.SortStableFunc(records, func(a, b host.Info) int { return b.ModTime.Compare(a.ModTime) })
	var size int64
	for i, record := range records {
		if size += record.Size; err == nil && (i >= maxArchives || size > maxArchiveBytes) {
			err = h.Remove(j.archiveDir().Join(record.Name))
		}
	}
	return err
}

// hashedKey keeps IDs and names out of the journal: a command line may hold a secret.
func hashedKey(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}
