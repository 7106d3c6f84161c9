package repo

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// edit runs change on a machine with one file, checks that a second time changes nothing, and returns the file.
func edit(t *testing.T, path host.Path, before string, change func(*Edits) error) string {
	machine := overlay.New(image.New(image.Profile{}), overlay.Options{})
	require.NoError(t, (&editedFile{path: path, text: before}).write(machine))
	env := (&minion.Env{Memory: &minion.Memory{}}).On(machine)
	first, second := newEdits(env), newEdits(env)
	require.NoError(t, change(first))
	require.NoError(t, first.Write(machine))
	require.NoError(t, change(second))
	assert.False(t, second.Any())
	after, _ := host.ReadFile(machine, path)
	return string(after)
}

const (
	list   = "/etc/apt/sources.list.d/a.list"
	deb    = "/etc/apt/sources.list.d/a.sources"
	stanza = "Types: deb deb-src\nURIs: http://a\nSuites: x y\nComponents: main contrib\nSigned-By: /k\n"
)

func TestPutSource(t *testing.T) {
	for _, test := range []struct{ path, before, wanted, after string }{
		{list, "# note\ndeb http://b x main", "deb http://a x main", "# note\ndeb http://b x main\ndeb http://a x main\n"},
		{list, "\ufeffdeb  http://a/ x contrib main # why\r\n", "deb http://a x main contrib", "\ufeffdeb  http://a/ x contrib main # why\r\n"},
		{list, "deb http://a x main # why\n", "deb [ arch=i386 ] http://a x main", "deb [arch=i386] http://a x main # why\n"},
		{list, "#deb http://a x main\n", "deb http://a x main", "deb http://a x main\n"},
		{list, "#deb http://a x main\ndeb http://a x main\n", "deb http://a x main", "#deb http://a x main\ndeb http://a x main\n"},
		{list, "deb http://a x main\ndeb http://a/ x main\n", "# deb http://a x main", "# deb http://a x main\n# deb http://a x main\n"},
		{deb, stanza, "deb-src http://a y main", stanza},
		{deb, "", "deb [arch=a,b trusted=yes] http://a ./", "Types: deb\nURIs: http://a\nSuites: ./\nArchitectures: a b\nTrusted: yes\n"},
		{deb, stanza, "# deb http://a x main", strings.Replace(stanza, "deb deb-src", "deb-src", 1) + "\n" +
			strings.NewReplacer(" deb-src", "", "x y", "y").Replace(stanza) + "\n" +
			strings.NewReplacer(" deb-src", "", "x y", "x").Replace(stanza) + "Enabled: no\n"},
	} {
		wanted, err := parseSource(test.wanted)
		require.NoError(t, err)
		path := host.Path(test.path)
		assert.Equal(t, test.after, edit(t, path, test.before, func(e *Edits) error { return e.putSource(wanted, path, false) }))
	}
}

func TestASourceThatIsThereOpensNoFile(t *testing.T) {
	machine := overlay.New(image.New(image.Profile{}), overlay.Options{})
	require.NoError(t, (&editedFile{path: list, text: "deb http://a x main\n"}).write(machine))
	edits := newEdits((&minion.Env{Memory: &minion.Memory{}}).On(machine))
	require.NoError(t, edits.putSource(source{kind: "deb", uri: "http://a/", suite: "x", components: []string{"main"}}, list, false))
	require.NoError(t, edits.dropSource(source{kind: "deb", uri: "http://b", suite: "x"}))
	assert.Empty(t, edits.files)
}

func TestDropSource(t *testing.T) {
	for _, test := range []struct{ path, before, unwanted, after string }{
		{list, "deb http://a x main contrib\ndeb-src http://a x main\n", "deb http://a x main", "deb http://a x contrib\ndeb-src http://a x main\n"},
		{list, "deb [arch=a] http://a ./\ndeb [arch=b] http://a ./\n", "deb [arch=a] http://a ./", "deb [arch=b] http://a ./\n"},
		{deb, "Types: deb\nURIs: http://a\nSuites: x y\nComponents: main\n", "deb http://a x main", "Types: deb\nURIs: http://a\nSuites: y\nComponents: main\n"},
	} {
		unwanted, err := parseSource(test.unwanted)
		require.NoError(t, err)
		assert.Equal(t, test.after, edit(t, host.Path(test.path), test.before, func(e *Edits) error { return e.dropSource(unwanted) }))
	}
}

func TestASourceThatWouldBreakAptIsRefused(t *testing.T) {
	for _, name := range []string{"nginx", "deb http://a", "deb http://a x", "deb http://a ./ main", "deb [trusted] http://a ./", "deb http://a x main\ndeb http://b x main"} {
		_, err := Repository{Named: Named{Name: name}}.wantedSource()
		assert.Error(t, err, name)
	}
}

func TestPutRepo(t *testing.T) {
	settings := value.NewDict().With("baseurl", value.Strings([]string{"http://a", "http://b"})).With("gpgcheck", value.Bool(true))
	wanted := Repository{Named: Named{Name: "a"}, Disabled: new(true), Settings: settings}
	after := edit(t, reposDir(host.DNF).Join("any.repo"), "[a]\nname = A\nmirrorlist=http://m\ngpgcheck=yes\n\n# on b\n[b]\nname=B", func(e *Edits) error { return e.putRepo(wanted) })
	assert.Equal(t, "[a]\nname = A\ngpgcheck=yes\nbaseurl=http://a\n http://b\nenabled=0\n\n# on b\n[b]\nname=B", after)
}

func TestKeyring(t *testing.T) {
	armored, err := os.ReadFile("testdata/two-keys.asc")
	require.NoError(t, err)
	keys, err := parseKeyring(string(armored))
	require.NoError(t, err)
	require.Len(t, keys, 2)
	assert.Equal(t, "EA9A0E3338644E6EE04AB58F89CC3B89C847F822", keys[0].fingerprint)
	assert.Equal(t, keys[1:], keys.named("539FF8EAB0D6CFAF"))
	for _, encoded := range []string{keys.encode("k.gpg"), keys[:1].encode("k.asc") + keys[1:].encode("k.asc")} {
		again, err := parseKeyring(encoded)
		require.NoError(t, err)
		assert.Equal(t, keys, again)
	}
	for _, data := range []string{"", "<html>", keys.encode("k.gpg")[:40]} {
		_, err := someKeys("k", data)
		assert.ErrorIs(t, err, errNotAKey)
	}
}

func TestLookupURL(t *testing.T) {
	for server, start := range map[string]string{"keys.example": "http://keys.example:11371", "hkp://keys.example:80": "http://keys.example:80", "hkps://keys.example/": "https://keys.example"} {
		assert.Equal(t, start+"/pks/lookup?op=get&options=mr&search=0xAB", lookupURL(server, "AB"))
	}
}

func FuzzParsers(f *testing.F) {
	for _, seed := range []string{stanza, "deb [a=b] http://a x main # c\n", "[a]\nb=c\n d\n", "\x98\x01\x04\xcd\x01a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		assert.Equal(t, text, joinSections(parseSections(text)))
		if keys, err := splitKeys(text); err == nil {
			assert.Equal(t, text, keys.encode("k.gpg"))
		}
		for _, path := range []host.Path{list, deb} {
			file := &editedFile{path: path, text: text}
			sourcesOf([]*editedFile{file})
			assert.Equal(t, text, file.text)
		}
	})
}

func TestAptReadsTheFilesOfAnyPPA(t *testing.T) {
	archive := ppa{owner: "team", name: "g++-4.9", suite: "noble"}
	assert.EqualValues(t, "/etc/apt/sources.list.d/team-ubuntu-g_-4_9-noble.list", archive.listFile())
	assert.EqualValues(t, "/etc/apt/auth.conf.d/team-ubuntu-g_-4_9.conf", archive.loginFile())
}
