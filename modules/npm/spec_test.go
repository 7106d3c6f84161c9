package npm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRanges(t *testing.T) {
	for text, versions := range map[string][2]string{
		"1.2.3":           {"1.2.3", "1.2.4 1.2.3-rc.1"},
		"1.x":             {"1.0.0 1.9.9", "2.0.0"},
		"^1.2":            {"1.2.0 1.10.0", "1.1.9 2.0.0 1.3.0-rc.1"},
		"^0.2.3":          {"0.2.9", "0.3.0 0.2.2"},
		"^0.0":            {"0.0.5", "0.1.0"},
		"~1.2.3":          {"1.2.9", "1.3.0"},
		">= 1.2 <2 || 4":  {"1.2.0 4.1.0", "2.0.0 1.1.0"},
		">1.2":            {"1.3.0", "1.2.9"},
		"1.2 - 2":         {"1.2.0 2.9.0", "3.0.0"},
		">=1.0.0-beta.10": {"1.0.0-rc.1 1.0.0", "1.0.0-beta.9 1.0.1-rc.1"},
		"*":               {"3.0.0", "three"},
	} {
		wanted, ok := parseRange(text)
		require.True(t, ok, text)
		for i, list := range versions {
			for version := range strings.FieldsSeq(list) {
				assert.Equal(t, i == 0, wanted.holds(version), "%s in %s", version, text)
			}
		}
	}
}

func TestNames(t *testing.T) {
	for spec, name := range map[Spec]string{
		"pm2": "pm2", "@a/b@^1": "@a/b", "a@file:/b.tgz": "a", "a@latest": "a",
		"b.tgz": "", "/b": "", "user/repo": "", "git@example.org:a/b": "", "https://u@example.org/a": "",
	} {
		assert.Equal(t, name, spec.Name(), spec)
	}
}

func TestTheManifestIsTheTopOne(t *testing.T) {
	var archive bytes.Buffer
	packed := gzip.NewWriter(&archive)
	members := tar.NewWriter(packed)
	for _, name := range []string{"package/lib/package.json", "package/package.json"} {
		require.NoError(t, members.WriteHeader(&tar.Header{Name: name, Size: int64(len(name))}))
		_, err := members.Write([]byte(name))
		require.NoError(t, err)
	}
	require.NoError(t, members.Close())
	require.NoError(t, packed.Close())
	assert.Equal(t, "package/package.json", string(unpackManifest(archive.Bytes())))
	assert.Empty(t, unpackManifest([]byte("text")))
}

func FuzzRange(f *testing.F) {
	f.Add("^1.2 || >=3.0.0-a <4", "1.2.3")
	f.Add("^x", "0.0.0")
	f.Fuzz(func(t *testing.T, text, version string) {
		wanted, ok := parseRange(text)
		if !ok {
			return
		}
		wanted.holds(version)
		if lowest := wanted.lowest(); lowest != "" {
			require.True(t, wanted.holds(lowest))
		}
	})
}
