package reclass

import (
	"slices"
	"strings"
	"sync"

	"gosalt/internal/diag"
	"gosalt/internal/source/sops"
	"gosalt/internal/value"
)

// sopsFiles are those among the nodes and classes that have been read.
type sopsFiles struct {
	mutex sync.Mutex
	files []*sops.File
}

// readSOPS takes the metadata out of data. The values stay encrypted, so that a model resolves without a key.
func (m *model) readSOPS(source *diag.Source, data *value.Dict) ([]*sops.File, error) {
	if !sops.HasMetadata(data) {
		return nil, nil
	}
	file, err := sops.Read(source, data)
	if err != nil {
		return nil, err
	}
	for _, section := range []string{"classes", "applications", "environment"} {
		if entry := data.Entry(value.Str(section)); entry.Value != nil && sops.MayBe(value.Repr(entry.Value)) {
			data.Delete(entry.Key)
			return nil, diag.Errorf(entry.Pos, "the key %s is encrypted, but a model must resolve without a key", section).
				Note("encrypt the file with sops --encrypted-regex '^(parameters|exports)$'")
		}
	}
	m.encrypted.mutex.Lock()
	defer m.encrypted.mutex.Unlock()
	m.encrypted.files = append(m.encrypted.files, file)
	return []*sops.File{file}, nil
}

// SOPSFiles returns the encrypted nodes and classes that have been read so far.
func (inv *Inventory) SOPSFiles() []*sops.File {
	inv.encrypted.mutex.Lock()
	defer inv.encrypted.mutex.Unlock()
	return slices.Clip(inv.encrypted.files)
}

// ReferenceIn returns a parameter of the node that text spells a reference to, or "".
func (n *Node) ReferenceIn(text string) string {
	marks := n.settings.Marks
	for _, rest := range strings.Split(text, marks.Open)[1:] {
		name, _, closed := strings.Cut(rest, marks.Close)
		if closed && name != "" && value.Lookup(n.Parameters, name, marks.Delimiter) != nil {
			return name
		}
	}
	return ""
}
