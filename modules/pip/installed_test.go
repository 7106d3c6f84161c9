package pip

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
	"gosalt/internal/host/linux"
)

func TestTheLatestMetadataCounts(t *testing.T) {
	target := t.TempDir()
	replaced := filepath.Join(target, "a-1.9.dist-info")
	require.NoError(t, os.Mkdir(replaced, 0o755))
	require.NoError(t, os.Chtimes(replaced, time.Time{}, time.Now().Add(-time.Hour)))
	require.NoError(t, os.Mkdir(filepath.Join(target, "a-1.10.dist-info"), 0o755))

	packages, err := readFolder(linux.New(linux.Options{}), host.Path(target))
	require.NoError(t, err)
	assert.Equal(t, "1.10", packages["a"].Version)
}

func TestPythonIsAskedAboutASecondLibrary(t *testing.T) {
	machine := linux.New(linux.Options{})
	root := t.TempDir()
	settings := []byte("include-system-site-packages = false\n")
	require.NoError(t, os.WriteFile(filepath.Join(root, "pyvenv.cfg"), settings, 0o644))
	require.NoError(t, os.MkdirAll(filepath.Join(root, "lib/python3.9"), 0o755))
	assert.NotEmpty(t, isolatedFolder(machine, host.Path(root)))

	require.NoError(t, os.Mkdir(filepath.Join(root, "lib64"), 0o755))
	assert.Empty(t, isolatedFolder(machine, host.Path(root)))
}

func TestMetadataTellsOfExtrasAndRevisions(t *testing.T) {
	machine := linux.New(linux.Options{})
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("b_c-1.dist-info", 0o755))
	require.NoError(t, os.Mkdir("a-1.dist-info", 0o755))
	require.NoError(t, os.WriteFile("a-1.dist-info/METADATA", []byte(`Name: a
Requires-Dist: B.c (>=1) ; extra == 'has'
Requires-Dist: a[has]; extra == "has"
Requires-Dist: d>=1; extra == "lacks-it"
Requires-Dist: a[has,lacks-it]; extra == "all"
Requires-Dist: d; os_name == "nt" and extra == "marked"
`), 0o644))
	require.NoError(t, os.WriteFile("a-1.dist-info/direct_url.json", []byte(`{"vcs_info": {"requested_revision": "v1"}}`), 0o644))
	dir, err := os.Getwd()
	require.NoError(t, err)
	packages, err := readFolder(machine, host.Path(dir))
	require.NoError(t, err)

	for requirement, isMet := range map[Requirement]bool{
		"a[has,marked,unknown]==1":                true,
		"a[has, Lacks_it]":                        false,
		"a[all]":                                  false,
		"git+ssh://git@example.org/a@v1#egg=a":    true,
		"git+ssh://git@example.org/a@v2#egg=a":    false,
		"git+ssh://git@example.org/a#egg=a":       false,
		"git+https://example.org/a@${TAG}#egg=a":  true,
		"git+https://example.org/b@other#egg=b-c": true,
	} {
		assert.Equal(t, isMet, Installation{}.Meets(machine, requirement, Installed{packages}), requirement)
	}
	assert.True(t, Installation{NoDeps: true}.Meets(machine, "a[all]", Installed{packages}))
}
