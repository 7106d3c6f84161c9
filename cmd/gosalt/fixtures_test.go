package main

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// applied is the output of `apply --output json`.
type applied struct {
	States []struct{ ID, Result string }
}

func parseApplied(t *testing.T, output string) applied {
	t.Helper()
	var run applied
	require.NoError(t, json.Unmarshal([]byte(output), &run), output)
	return run
}

func (a applied) with(results ...string) []string {
	var ids []string
	for _, state := range a.States {
		for _, result := range results {
			if state.Result == result {
				ids = append(ids, state.ID)
			}
		}
	}
	return ids
}

func writeTree(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
}

func tarOf(files map[string]string) []byte {
	var archive bytes.Buffer
	members := tar.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_ = members.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(files[name]))})
		_, _ = members.Write([]byte(files[name]))
	}
	_ = members.Close()
	return archive.Bytes()
}
