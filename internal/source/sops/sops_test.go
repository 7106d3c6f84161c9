package sops

import (
	"encoding/hex"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"gosalt/internal/diag"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// sample was written by sops 3.13.1, and dataKey is its data key.
func sample(t testing.TB) (text string, dataKey []byte) {
	content, err := os.ReadFile("testdata/sample.yml")
	require.NoError(t, err)
	encoded, err := os.ReadFile("testdata/sample.key")
	require.NoError(t, err)
	dataKey, err = hex.DecodeString(strings.TrimSpace(string(encoded)))
	require.NoError(t, err)
	return string(content), dataKey
}

// open returns the data with its top-level values decrypted, or nil.
func open(text string, dataKey []byte) *value.Dict {
	source := &diag.Source{Text: text}
	loaded, _ := pyyaml.Load(source, pyyaml.Salt)
	data, _ := loaded.(*value.Dict)
	if !HasMetadata(data) {
		return nil
	}
	file, err := Read(source, data)
	if err != nil {
		return nil
	}
	values, err := file.Open(dataKey)
	if err != nil {
		return nil
	}
	for i, entry := range data.Entries() {
		if IsEncrypted(entry.Value) {
			data.Entries()[i].Value = values[value.Text(entry.Value)]
		}
	}
	return data
}

const sampleData = `{'word': 'tangerine', 'port': 5432, 'ratio': 0.25, 'enabled': True, 'host_unencrypted': 'db.example'}`

func TestOpen(t *testing.T) {
	assert.Equal(t, sampleData, value.Repr(open(sample(t))))
}

// The names of plain values are left out, since sops does not authenticate them.
func TestNoEditGivesOtherValues(t *testing.T) {
	text, dataKey := sample(t)
	want := open(text, dataKey)
	rapid.Check(t, func(t *rapid.T) {
		at := rapid.IntRange(0, strings.Index(text, "sops:")).Draw(t, "at")
		edited := text[:at] + rapid.StringMatching(`[a-zA-Z0-9+/]`).Draw(t, "character") + text[at+1:]
		for _, item := range open(edited, dataKey).All() {
			assert.Contains(t, value.Repr(want), value.Repr(item))
		}
	})
}

func FuzzRead(f *testing.F) {
	text, dataKey := sample(f)
	f.Add(text)
	f.Fuzz(func(_ *testing.T, text string) { open(text, dataKey) })
}
