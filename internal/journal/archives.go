package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"gosalt/internal/host"
)

// Archive is an extraction that was completed.
type Archive struct {
	Destination host.Path `json:"destination"`
	// Digest identifies the archive, as algorithm=hex. Its URL is left out, since that may hold a password.
	Digest string `json:"digest"`
	// Members are the extracted paths, relative to Destination, so that a later run can check them
	// without the archive.
	Members []string `json:"members,omitempty"`
}

// Archive returns what the state with this ID last extracted into destination, or the zero Archive.
func (j *Journal) Archive(view host.FileView, id string, destination host.Path) (Archive, error) {
	archives, err := j.archives.load(view)
	return archives[hashedKey(id, string(destination))], err
}

// SetArchive records an extraction.
func (j *Journal) SetArchive(h host.Host, id string, archive Archive) error {
	archives, err := j.archives.load(h)
	if err != nil {
		return err
	}
	if archives == nil {
		archives = map[string]Archive{}
	}
	archives[hashedKey(id, string(archive.Destination))] = archive
	return j.archives.save(h, archives)
}

// hashedKey keeps IDs and names out of the journal: a command line may hold a secret.
func hashedKey(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}
