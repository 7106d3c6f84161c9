package journal

import (
	"slices"

	"gosalt/internal/host"
)

// ownKeys are the private keys that a state has made for a file, or was given for it.
type ownKeys struct {
	Path         host.Path `json:"path"`
	Fingerprints []string  `json:"fingerprints"`
}

func (j *Journal) ownKeys(path host.Path) document[ownKeys] {
	return document[ownKeys]{path: j.dir.Join("keys").Join(hashedKey(string(path)) + ".json")}
}

// OwnsKey is false for a damaged record too, which errs on the side of keeping the key.
func (j *Journal) OwnsKey(view host.FileView, path host.Path, fingerprint string) bool {
	stored, _ := j.ownKeys(path).load(view)
	return slices.Contains(stored.Fingerprints, fingerprint)
}

// OwnKeys replaces the record of a file.
func (j *Journal) OwnKeys(h host.Host, path host.Path, fingerprints []string) error {
	if err := MakeDir(h, j.dir); err != nil {
		return err
	}
	return j.ownKeys(path).save(h, ownKeys{Path: path, Fingerprints: fingerprints})
}
