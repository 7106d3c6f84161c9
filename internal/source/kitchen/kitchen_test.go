package kitchen

import (
	"strings"
	"testing"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

const sample = `provisioner:
  name: salt_solo
  salt_version: <%= ENV['SALT'] || 'latest' %>
  grains: {a: file, b: file, c: file}
platforms:
  - name: <%=ENV['PLATFORM'] ||  "ubuntu-2204" %>
    provisioner: {grains: {b: platform, c: platform}}
  - name: ubuntu-2404
  # - name: <%= gone %>
  - name: almalinux-9
suites:
  - name: one
    provisioner: {grains: {c: suite}}
  - name: two
    excludes: [/^ubuntu/]
`

func read(t testing.TB, text string) (File, error) {
	fsys := afero.NewMemMapFs()
	require.NoError(t, afero.WriteFile(fsys, "kitchen.yml", []byte(text), 0o600))
	return Read(fsys, ".")
}

func TestSuitesLieOverPlatformsHoweverTheFileIsSaved(t *testing.T) {
	for _, text := range []string{sample, "\ufeff" + sample, strings.ReplaceAll(sample, "\n", "\r\n"), strings.TrimSpace(sample)} {
		file, err := read(t, text)
		require.NoError(t, err)
		var suites []string
		for _, suite := range file.Suites {
			suites = append(suites, suite.Name+" "+suite.System+" "+value.Repr(suite.Grains))
		}
		assert.Equal(t, []string{
			"one ubuntu {'a': 'file', 'b': 'platform', 'c': 'suite'}",
			"one rocky {'a': 'file', 'b': 'file', 'c': 'suite'}",
			"two rocky {'a': 'file', 'b': 'file', 'c': 'file'}",
		}, suites)
		assert.Empty(t, file.Skipped)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample)
	f.Add("provisioner: {name: salt_solo, pillars: {a.sls: 1}, dependencies: [{path: .}], pillars_from_directories: [{}]}\nsuites: [{name: a}]")
	f.Add("<% if x %>\nsuites: 1")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := read(t, text)
		for _, fault := range append(diag.Split(err), file.Skipped...) {
			require.True(t, fault.Pos.Known(), fault.Error())
		}
	})
}
