package doc

import (
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/engine/high"
	"gosalt/internal/args/catalog"
)

var regenerate = flag.Bool("regenerate", false, "write docs/reference anew")

const referenceDir = "../../../docs/reference"

func TestReferenceIsCurrent(t *testing.T) {
	all := Catalog()
	pages := all.Pages()
	if *regenerate {
		require.NoError(t, os.RemoveAll(referenceDir))
		for name, text := range pages {
			file := filepath.Join(referenceDir, name)
			require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o755))
			require.NoError(t, os.WriteFile(file, []byte(text), 0o644))
		}
	}
	var stale []string
	written := os.DirFS(referenceDir)
	require.NoError(t, fs.WalkDir(written, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(written, name)
		if string(text) != pages[name] {
			stale = append(stale, name)
		}
		delete(pages, name)
		return err
	}))
	assert.Empty(t, slices.AppendSeq(stale, maps.Keys(pages)), "docs/reference is stale; run: go generate ./internal/command/doc")
}

func TestEverythingIsDocumented(t *testing.T) {
	all := Catalog()
	var missing []string
	for _, entry := range slices.Concat(all.States, all.Functions, []catalog.Entry{all.Globals, all.Requisites, all.Settings}) {
		if entry.Doc == "" {
			missing = append(missing, entry.Name)
		}
		for _, parameter := range entry.Effective() {
			if parameter.Doc == "" {
				missing = append(missing, entry.Name+":"+parameter.Names[0])
			}
		}
	}
	assert.Empty(t, missing, "give each a doc tag, then run: go generate ./internal/command/doc")
}

func TestDocumentedRequisitesAreRequisites(t *testing.T) {
	for _, parameter := range requisites().Parameters {
		for _, name := range parameter.Names {
			assert.True(t, high.IsRequisite(name), name)
		}
	}
}
