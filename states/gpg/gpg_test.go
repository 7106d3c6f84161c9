package gpg_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/engine"
	"gosalt/engine/node"
	"gosalt/engine/project"
	"gosalt/engine/sim/profile"
	"gosalt/internal/dev/familytest"
	"gosalt/internal/host"
	"gosalt/internal/host/linux"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// lab is a folder with two homes: that of the keys' owners, and the one that states manage.
type lab struct {
	*testing.T
	dir, owners, home string
	machine           *counting
}

type counting struct {
	host.Host
	probes int
}

func (c *counting) Probe(ctx context.Context, command host.Command) (host.Result, error) {
	c.probes++
	return c.Host.Probe(ctx, command)
}

func newLab(t *testing.T) *lab {
	if _, err := exec.LookPath("gpg"); err != nil {
		t.Skip("needs gpg")
	}
	dir, err := os.MkdirTemp("", "gpg") //nolint:usetesting // the path of an agent's socket must be short
	require.NoError(t, err)
	l := &lab{t, dir, dir + "/owners", dir + "/home", &counting{Host: linux.New(linux.Options{})}}
	require.NoError(t, os.Mkdir(l.owners, 0o700))
	t.Cleanup(func() {
		for _, home := range []string{l.owners, l.home} {
			_ = exec.Command("gpgconf", "--homedir", home, "--kill", "all").Run() // there may be none
		}
		assert.NoError(t, os.RemoveAll(dir))
	})
	return l
}

// owner runs gpg as it would have run some days ago.
func (l *lab) owner(daysAgo int, words ...string) string {
	then := fmt.Sprint(time.Now().AddDate(0, 0, -daysAgo).Unix())
	fixed := []string{"--homedir", l.owners, "--batch", "--passphrase", "", "--faked-system-time", then}
	output, err := exec.Command("gpg", append(fixed, words...)...).Output()
	require.NoError(l, err, words)
	return string(output)
}

func (l *lab) newKey(name, lasts string) (fingerprint string) {
	status := l.owner(30, "--status-fd", "1", "--quick-generate-key", name, "ed25519", "sign", lasts)
	_, created, _ := strings.Cut(status, "KEY_CREATED P ")
	return created[:40]
}

func (l *lab) publish() string {
	keys := l.owner(0, "--armor", "--export")
	require.NoError(l, os.WriteFile(l.dir+"/keys.asc", []byte(keys), 0o644))
	return keys
}

func (l *lab) project(sls string) *project.Project {
	fsys := afero.NewMemMapFs()
	for name, text := range map[string]string{
		"gosalt.yml": "root_dir: " + l.dir, "formulas/main.sls": strings.ReplaceAll(sls, "HOME", "gnupghome: "+l.home),
		"pillar/top.sls": "base: {'*': [own]}", "pillar/own.sls": "gpg_passphrase: hush",
	} {
		require.NoError(l, afero.WriteFile(fsys, name, []byte(text), 0o644))
	}
	opened, err := project.Open(project.Layout{Fs: fsys, Dir: "."})
	require.NoError(l, err)
	return opened
}

func (l *lab) run(target *node.Node) []*engine.Result {
	defer target.Close()
	job, err := target.Job(l.Context(), []string{"main"})
	require.NoError(l, err)
	outcome := target.Run(l.Context(), job, node.SomeStates, nil)
	require.NoError(l, outcome.Err)
	return outcome.Results
}

func (l *lab) apply(sls string) []*engine.Result {
	return l.run(l.project(sls).Node(l.Context(), "a", l.machine, node.Options{}))
}

func (l *lab) files() (all []string) {
	require.NoError(l, filepath.Walk(l.dir, func(path string, info os.FileInfo, err error) error {
		if err == nil {
			all = append(all, fmt.Sprint(path, info.ModTime()))
		}
		return err
	}))
	return all
}

// converge previews one state, applies it twice, and returns its changes.
func (l *lab) converge(sls string) string {
	l.Helper()
	before := l.files()
	previewing := l.project(sls).Node(l.Context(), "a", l.machine, node.Options{})
	previewing.Preview()
	preview := l.run(previewing)[0]
	assert.Equal(l, before, l.files(), "the preview wrote")
	first := l.apply(sls)[0]
	require.NoError(l, first.Err)
	assert.Equal(l, first.Changed(), preview.Status == engine.Pending, preview.Summary())
	again := l.apply(sls)[0]
	assert.False(l, again.Changed() || again.Err != nil, again.Summary())
	return value.Repr(first.Changes)
}

func (l *lab) call(function string, words ...string) string {
	l.Helper()
	target := l.project("").Node(l.Context(), "a", l.machine, node.Options{})
	defer target.Close()
	answer, _, err := target.Call(l.Context(), function, pyyaml.SplitArguments(append(words, "gnupghome="+l.home)))
	require.NoError(l, err)
	return value.Text(answer)
}

func TestKeysComeAndGo(t *testing.T) {
	l := newLab(t)
	ann := l.newKey("Ann: A <ann@example.org>", "never")
	bob := l.newKey("bob", "never")
	l.publish()
	from := ", skip_keyserver: true, source: [/none, " + l.dir + "/keys.asc]"
	present := "k: {gpg.present: [HOME, keys: ['" + ann + "']" + from
	assert.Equal(t, "{'"+ann+"': {'added': True, 'trust': 'marginally'}}", l.converge(present+", trust: marginally]}"))
	assert.Equal(t, "{'"+ann+"': {'trust': 'ultimately'}}", l.converge(present+", trust: ultimately]}"))
	assert.Contains(t, l.call("gpg.list_keys"), "'uids': ['Ann: A <ann@example.org>']")
	assert.Contains(t, l.call("gpg.get_key", "fingerprint="+ann), "'trust': 'Ultimately Trusted'")
	assert.Equal(t, "False", l.call("gpg.get_key", "fingerprint="+bob), "only the named key is taken")

	l.machine.probes = 0
	l.apply("{% for i in range(50) %}k{{ i }}: {gpg.present: [HOME, keys: '" + ann + "']}\n{% endfor %}")
	assert.Equal(t, 1, l.machine.probes)

	ring := ", keyring: " + l.dir + "/apt.gpg"
	l.converge("'" + bob[24:] + "': {gpg.present: [HOME" + from + ring + "]}")
	assert.Equal(t, "{}", l.converge("'"+ann+"': {gpg.absent: [HOME, keyring_absent_if_empty: true"+ring+"]}"))
	assert.Contains(t, l.converge("'"+bob+"': {gpg.absent: [HOME, keyring_absent_if_empty: true"+ring+"]}"), "removed")
	assert.Equal(t, "{'deleted': ['"+ann+"']}", l.converge("'"+ann+"': {gpg.absent: [HOME]}"))

	offline, err := l.project(present+", trust: fully]}\nj: {gpg.present: [HOME, keys: '"+bob+"']}\n'"+bob[24:]+"': {gpg.absent: [HOME]}").
		Simulate(t.Context(), "a", profile.Profile{}, node.Options{})
	require.NoError(t, err)
	require.NoError(t, host.MakeDirs(offline.Host(), host.Path(l.dir), host.Attrs{}))
	require.NoError(t, offline.Host().PutFile(host.Path(l.dir+"/keys.asc"), host.Bytes(l.publish()), host.Attrs{}))
	for _, result := range l.run(offline) {
		assert.Equal(t, engine.Succeeded, result.Status, result.Summary())
		assert.True(t, result.Changed(), result.Summary())
	}
}

func TestExpiredKeysAreRenewed(t *testing.T) {
	l := newLab(t)
	key := l.newKey("old", "1d")
	l.owner(30, "--quick-add-key", key, "cv25519", "encr", "1d")
	present := func() string {
		return fmt.Sprintf("'%s': {gpg.present: [HOME, text: %q]}", key, l.publish())
	}
	first := l.apply(present())[0]
	assert.ErrorContains(t, first.Err, "is expired")
	assert.True(t, first.Changed(), "it is imported all the same")
	assert.ErrorContains(t, l.apply(present())[0].Err, "but it's expired")

	l.owner(2, "--quick-set-expire", key, "never")
	assert.Contains(t, l.converge(present()), "'refresh': True")
	l.owner(1, "--quick-add-key", key, "cv25519", "encr", "never")
	assert.Contains(t, l.converge(present()), "'subkeys': {'added': [")
}

func TestKeyserver(t *testing.T) {
	if _, err := exec.LookPath("dirmngr"); err != nil {
		t.Skip("needs dirmngr")
	}
	l := newLab(t)
	ann := l.newKey("ann", "never")
	served := l.publish()
	bob := l.newKey("bob", "never")
	l.publish()
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if !strings.Contains(request.URL.RawQuery, ann) {
			http.NotFound(reply, request)
			return
		}
		fmt.Fprint(reply, served)
	}))
	defer server.Close()
	require.NoError(t, os.Mkdir(l.home, 0o700))
	require.NoError(t, os.WriteFile(l.home+"/dirmngr.conf", []byte("no-use-tor\nstandard-resolver\n"), 0o600))
	address := strings.Replace(server.URL, "http", "hkp", 1)
	assert.Contains(t, l.converge("'"+ann+"': {gpg.present: [HOME, keyserver: '"+address+"']}"), "added")
	assert.Contains(t, l.call("gpg.receive_keys", address, ann), "already exists")
	assert.Contains(t, l.call("gpg.receive_keys", address, bob), "'res': False")
	lacking := "'" + bob + "': {gpg.present: [HOME, keyserver: '" + address + "'"
	assert.ErrorContains(t, l.apply(lacking + "]}")[0].Err, "keyserver receive failed")
	assert.Contains(t, l.converge(lacking+", source: "+l.dir+"/keys.asc]}"), "added")
}

func TestFunctions(t *testing.T) {
	l := newLab(t)
	ann := l.newKey("ann", "never")
	l.publish()
	file := "filename=" + l.dir + "/keys.asc"
	assert.Contains(t, l.call("gpg.read_key", l.dir+"/keys.asc"), ann)
	assert.Contains(t, l.call("gpg.import_key", file, "select=ABCDEF12"), "no keys to import")
	assert.Contains(t, l.call("gpg.import_key", file), "Successfully imported")
	assert.Contains(t, l.call("gpg.import_key", file), "already exist")
	assert.Contains(t, l.call("gpg.import_key", "no key"), "'res': False")
	assert.Contains(t, l.call("gpg.trust_key", "fingerprint="+ann, "trust_level=fully"), "Fully Trusted")
	assert.Contains(t, l.call("gpg.export_key", "ann", "bare=True"), "BEGIN PGP PUBLIC KEY")
	assert.Equal(t, "False", l.call("gpg.export_key", "nobody", "bare=True"))

	require.NoError(t, os.WriteFile(l.home+"/gpg-agent.conf", []byte("s2k-count 65536\n"), 0o600))
	require.NoError(t, exec.Command("gpgconf", "--homedir", l.home, "--kill", "gpg-agent").Run())
	created := l.call("gpg.create_key", "key_length=2048", "name_email=me@example.org", "use_passphrase=True")
	_, own, _ := strings.Cut(created, "'fingerprint': '")
	own = own[:40]
	assert.NotContains(t, l.call("gpg.list_secret_keys"), ann)
	assert.Contains(t, l.call("gpg.get_secret_key", "fingerprint="+own), "me@example.org")

	sealed := l.dir + "/sealed"
	assert.Contains(t, l.call("gpg.encrypt", "recipients=me@example.org", `text="a\n"`, "output="+sealed, "sign="+own, "use_passphrase=True"), "written to")
	assert.Equal(t, "a\n", l.call("gpg.decrypt", "filename="+sealed, "use_passphrase=True", "bare=True"))
	assert.Contains(t, l.call("gpg.encrypt", "recipients=nobody@example.invalid", "text=a"), "'res': False")
	signed := l.dir + "/signed"
	l.call("gpg.sign", "text=a", "keyid="+own, "output="+signed, "use_passphrase=True")
	assert.Contains(t, l.call("gpg.verify", "filename="+signed), "'trust_level': 'Ultimate'")
	assert.Contains(t, l.call("gpg.verify", "filename="+signed, "signed_by_any="+ann+","+own), "'res': True")
	assert.Contains(t, l.call("gpg.verify", "filename="+signed, "signed_by_all="+ann+","+own), "'res': False")
	l.owner(0, "--output", l.dir+"/keys.sig", "--detach-sign", l.dir+"/keys.asc")
	assert.Contains(t, l.call("gpg.verify", file, "signature="+l.dir+"/keys.sig"), "'username': 'ann'")
	assert.Contains(t, l.call("gpg.verify", "text=other", "signature="+l.dir+"/keys.sig"), "'res': False")

	assert.ErrorContains(t, l.apply("'" + own + "': {gpg.absent: [HOME]}")[0].Err, "the secret key")
	assert.Contains(t, l.call("gpg.delete_key", "fingerprint="+own), "'res': False")
	assert.Contains(t, l.call("gpg.delete_key", "fingerprint="+own, "delete_secret=True"), "deleted")
	assert.Equal(t, "[]", l.call("gpg.list_secret_keys"))
}

func TestAnotherUsersKeys(t *testing.T) {
	machine := familytest.Boot(t, "gnupg")
	key := machine.Shell(`useradd -m ops; gpg -q --batch --passphrase '' --quick-generate-key ann ed25519 >/dev/null 2>&1
		gpg --export >/root/key; gpg --with-colons -k 2>/dev/null | grep -m1 ^fpr | cut -d: -f10`)
	machine.Converge("'" + key + "': {gpg.present: [user: ops, trust: fully, skip_keyserver: true, source: /root/key]}")
	machine.Prints("find ~ops/.gnupg ! -user ops; stat -c %a ~ops/.gnupg; su ops -c 'gpg --export-ownertrust' | tail -1", "700\n"+key+":5:")
	machine.Converge("'" + key + "': {gpg.absent: [user: ops]}")
}
