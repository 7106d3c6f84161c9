package remotes

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/diag"
	"gosalt/internal/source/config"
	"gosalt/internal/source/gitfs"
)

func parse(text string) (Files, error) {
	written, err := config.ParseMapping(&diag.Source{Name: "master", Text: "fileserver_backend: [gitfs]\n" + text})
	if err != nil {
		return Files{}, err
	}
	settings, err := config.New(written, "/etc/salt")
	if err != nil {
		return Files{}, err
	}
	return ParseFiles(settings)
}

func TestLogins(t *testing.T) {
	for text, want := range map[string]gitfs.Origin{
		"gitfs_remotes: ['https://ada:a%40b@host/x.git']":                         {URL: "https://host/x.git", User: "ada", Password: "a@b"},
		"gitfs_user: ada\ngitfs_remotes: ['https://host/x': [password: own]]":     {URL: "https://host/x", User: "ada", Password: "own"},
		"gitfs_user: ada\ngitfs_privkey: key\ngitfs_remotes: ['git@host:x.git']":  {URL: "git@host:x.git", Key: "/etc/salt/key"},
		"gitfs_ssl_verify: false\ngitfs_privkey: key\ngitfs_remotes: [https://h]": {URL: "https://h", SkipVerify: true},
	} {
		files, err := parse(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, files.remotes[0].origin, text)
	}
}

func TestRefusals(t *testing.T) {
	for text, says := range map[string]string{
		"gitfs_remotes: https://host/x":                              "a list of remotes",
		"gitfs_remotes: [{a: [], b: []}]":                            "a remote is a URL",
		"gitfs_remotes: ['--upload-pack=x']":                         "that is no URL",
		"gitfs_user: ada\ngitfs_remotes: ['http://host/x']":          "would be sent in the clear",
		"gitfs_remotes: ['https://host/x': [ref_types: [head]]]":     "use branch, tag or sha",
		"gitfs_refspecs: ['+refs/pull/*:x']\ngitfs_remotes: ['h:x']": "fetches all branches and tags",
	} {
		_, err := parse(text)
		assert.ErrorContains(t, err, says, text)
	}
}

func FuzzParseFiles(f *testing.F) {
	f.Add("gitfs_saltenv: [qa: [ref: v1]]\ngitfs_remotes: ['https://a:b@host/x': [root: salt, saltenv: [base: [ref: main]]]]")
	f.Fuzz(func(_ *testing.T, text string) { _, _ = parse(text) })
}

func FuzzCutLogin(f *testing.F) {
	f.Add("ada:a@b%")
	f.Fuzz(func(t *testing.T, login string) {
		address, _ := cutLogin("https://" + strings.ReplaceAll(login, "/", "") + "@host/x.git")
		assert.Equal(t, "https://host/x.git", address)
	})
}
