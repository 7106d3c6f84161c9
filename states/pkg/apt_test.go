package pkg_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/nodetest"
)

// debs defines "deb NAME VERSION [CONTROL_LINE...]", which adds a package to the repository in $REPO.
const debs = `deb() (
	name=$1 version=$2 tree=$(mktemp -d); shift 2; chmod 755 $tree; mkdir -p $tree/DEBIAN $REPO; cd $REPO
	printf '%s\n' "Package: $name" "Version: $version" 'Architecture: all' 'Maintainer: root <root@localhost>' "$@" 'Description: test' >$tree/DEBIAN/control
	[ -z "$SCRIPTS" ] || cp -r $SCRIPTS/. $tree
	[ -z "$POSTINST" ] || { printf '#!/bin/sh\n%s\n' "$POSTINST" >$tree/DEBIAN/postinst; chmod 755 $tree/DEBIAN/postinst; }
	file=${name}_$version.deb; dpkg-deb -Znone -b $tree $file >/dev/null
	{ cat $tree/DEBIAN/control; printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' $file $(wc -c <$file) $(sha256sum $file | cut -c 1-64); } >>Packages
)
REPO=/srv/repo
`

func TestApt(t *testing.T) {
	t.Parallel()
	s := nodetest.NewSession(t, nodetest.Boot(t, "gpg", "gpg-agent"))
	s.Shell(debs + `apt-get install -qq gpg gpg-agent; echo 'deb [trusted=yes] file:/srv/repo ./' >/etc/apt/sources.list
		for name in one two three four five pinned late real; do deb $name 1.0; done; deb pinned 2.0
		deb provider 1.0 'Provides: virtual, real'; POSTINST='exit 1' deb broken 1.0
		POSTINST='[ -e /run/survive ] || { touch /run/survive; kill -9 $PPID; }' deb killer 1.0`)
	s.Step("a preview without lists neither fails nor writes", func(t *testing.T, s nodetest.Session) {
		s.Shell("rm -rf /var/lib/apt/lists/* /var/cache/apt/*.bin; touch /run/before")
		s.Apply("one: pkg.installed\ntwo: {pkg.installed: [version: '>=1']}\nall: pkg.uptodate\nthree: {pkg.installed: [fromrepo: backports]}",
			"one pending; two pending; all same; three pending", "test=True")
		assert.Empty(t, s.Shell("find /var/lib/apt /var/lib/dpkg /var/cache/apt /var/log/apt -newer /run/before"))
	})
	s.Step("names share a transaction and report apart", aptNames)
	s.Step("a failing script fails only its name", func(_ *testing.T, s nodetest.Session) {
		s.Apply("all: {pkg.installed: [names: [four, broken, five]]}", "four changed; broken failed; five changed")
		s.Converge("broken: pkg.removed", "broken")
	})
	s.Step("names are never options, patterns or shell", func(t *testing.T, s nodetest.Session) {
		s.Apply("all: {pkg.installed: [names: ['--purge', 'a;touch /x', one-, 'lat.']]}", "--purge failed; a;touch /x failed; one- failed; lat. failed")
		assert.JSONEq(t, `{"one": "1.0", "late": ""}`, s.Call("pkg.version one late"))
	})
	s.Step("holds", aptHolds)
	s.Step("a provider stands only for a virtual package", func(_ *testing.T, s nodetest.Session) {
		s.Converge("virtual: pkg.installed", "virtual")
		s.Converge("real: pkg.installed", "real")
	})
	s.Step("a lock is awaited and a killed dpkg finished", func(_ *testing.T, s nodetest.Session) {
		s.Run("dpkg", "-i", "/srv/repo/killer_1.0.deb")
		// struct flock starts with its type, which is 1 for a write lock; 6 is F_SETLK.
		s.Shell(`perl -e 'open F, ">", shift; fcntl(F, 6, my $lock = pack("sx62", 1)) or die; open G, ">/run/locked"; sleep 2' /var/lib/apt/lists/lock >/dev/null 2>&1 &
			until [ -e /run/locked ]; do sleep 0.05; done`)
		s.Apply("all: {pkg.installed: [pkgs: [late, killer]]}", "all changed")
	})
	s.Step("a preview knows which names apt cannot choose a package for", aptWithoutCandidate)
	s.Step("a package whose upgrade was killed is not installed", func(t *testing.T, s nodetest.Session) {
		s.Shell(debs + `deb cut 1.0; dpkg -i $REPO/cut_1.0.deb; POSTINST='[ -e /run/cut ] || { touch /run/cut; kill -9 $PPID; }' deb cut 2.0
			dpkg -i $REPO/cut_2.0.deb || true`)
		require.NotEmpty(t, s.Shell("ls /var/lib/dpkg/updates"))
		s.Converge("cut: pkg.installed", "cut")
		assert.Equal(t, "installed 2.0", s.Shell("dpkg-query -Wf '${db:Status-Status} ${Version}' cut"))
	})
	s.Step("a changed key renews the lists", func(t *testing.T, s nodetest.Session) {
		const sls = "one: {pkg.latest: [cache_valid_time: 3600]}"
		s.Call("pkg.refresh_db")
		runs := s.SpyOn("apt-get")
		s.Apply(sls, "one same")
		assert.Empty(t, runs())
		// In the middle of a run that has refreshed them, and between runs.
		s.Apply("one: pkg.latest\n/usr/share/keyrings/a.asc: {file.managed: [contents: a]}\ntwo: pkg.latest\nthree: pkg.latest",
			"one same; /usr/share/keyrings/a.asc changed; two same; three same")
		assert.Len(t, runs(), 2)
		s.Shell("echo b >/usr/share/keyrings/a.asc")
		s.Apply(sls, "one same")
		assert.Len(t, runs(), 1)
		s.Apply(sls, "one same")
		assert.Empty(t, runs())
	})
	s.Step("a preview asks the resolver", aptResolver)
	s.Step("a signed repository on a server", aptSignedRepository)
}

func aptNames(t *testing.T, s nodetest.Session) {
	const sls = "all: {pkg.installed: [names: [one, two, three]]}"
	runs := s.SpyOn("apt-get")
	states := s.Apply(strings.Replace(sls, "two", "unknown, two", 1), "one changed; unknown failed; two changed; three changed")
	assert.JSONEq(t, `{"one": {"old": "", "new": "1.0"}}`, string(states["one"].Changes))
	assert.JSONEq(t, `{"three": {"old": "", "new": "1.0"}}`, string(states["three"].Changes))
	assert.Len(t, runs(), 2, "one refresh and one installation")
	queries := s.SpyOn("apt-cache")
	s.Apply(sls, "one same; two same; three same")
	assert.Empty(t, slices.Concat(runs(), queries()))
	latest := strings.Replace(sls, "installed", "latest", 1)
	s.Apply(latest, "one same; two same; three same")
	assert.Len(t, queries(), 1)
	assert.Contains(t, s.Apply(latest, "one same; two same; three same", "test=True")["one"].Comment, "which a real run refreshes")
}

func aptWithoutCandidate(t *testing.T, s nodetest.Session) {
	s.Shell(debs + `deb left 1.0 'Provides: either, sole' 'Conflicts: mentioned'; deb right 1.0 'Provides: either'; deb forbidden 1.0
		printf 'Package: forbidden\nPin: version *\nPin-Priority: -1\n' >/etc/apt/preferences; apt-get -qq update`)
	for _, name := range []string{"mentioned", "either", "forbidden"} {
		preview := s.Apply(name+": pkg.installed", name+" pending", "test=True")
		assert.Contains(t, strings.Join(preview[name].Warnings, ""), "no installation candidate")
		sls := name + ": {pkg.installed: [refresh: false]}"
		assert.Contains(t, s.Apply(sls, name+" failed", "test=True")[name].Comment, "no installation candidate")
		assert.Contains(t, s.Apply(sls, name+" failed")[name].Comment, "no installation candidate")
	}
	const sls = "sole: {pkg.installed: [refresh: false]}\neither: {pkg.installed: [refresh: false]}"
	assert.Empty(t, s.Apply(sls, "sole pending; either same", "test=True")["sole"].Warnings)
	s.Apply(sls, "sole changed; either same")
}

func aptResolver(t *testing.T, s nodetest.Session) {
	s.Shell(debs + `deb lib 1.0; deb app 1.0 'Depends: lib'; deb rival 1.0 'Conflicts: lib'; deb needy 1.0 'Depends: nothing'
		deb tool 1.0; deb tool 2.0 'Breaks: app'; REPO=/srv/files deb plugin 1.0 'Depends: app'
		apt-get -qq update; dpkg --purge left; touch /run/before`)
	const sls = `app: pkg.installed
lib: pkg.installed
plugin: {pkg.installed: [sources: [plugin: /srv/files/plugin_1.0.deb]]}
refused: {pkg.installed: [pkgs: [rival], allow_removals: false]}
all: {pkg.installed: [names: [left, rival]]}
gone: {pkg.removed: [pkgs: [plugin]]}
again: {pkg.installed: [pkgs: [app, lib]]}
old: {pkg.installed: [pkgs: [tool: '1.0']]}
new: {pkg.uptodate: [dist_upgrade: true, pkgs: [tool]]}`
	const verdicts = "app X; lib same; plugin X; refused failed; left X; rival X; gone same; again X; old X; new X"
	preview := s.Apply(sls, strings.ReplaceAll(verdicts, "X", "pending"), "test=True")
	assert.Empty(t, s.Shell("find /var/lib/apt /var/lib/dpkg /var/cache/apt /var/log/apt /tmp/* -newer /run/before 2>/dev/null || true"))
	run := s.Apply(sls, strings.ReplaceAll(verdicts, "X", "changed"))
	for name, lost := range map[string]string{"left": "app, lib, plugin", "again": "rival", "new": "app"} {
		assert.Contains(t, preview[name].Comment, "would be removed: "+lost)
		assert.Equal(t, changed(t, run[name]), changed(t, preview[name]), name)
	}
	assert.Contains(t, s.Apply("needy: {pkg.installed: [refresh: false]}", "needy failed", "test=True")["needy"].Comment, "Depends: nothing")
	s.Shell("apt-get -qq install app tool-")
	assert.Contains(t, s.Apply("lib: pkg.purged", "lib pending", "test=True")["lib"].Comment, "would be removed: app")
	s.Apply("app: pkg.held\nlib: pkg.removed", "app pending; lib failed", "test=True")
}

// changed names the packages in a state's changes.
func changed(t *testing.T, state nodetest.Outcome) []string {
	var changes map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(state.Changes, &changes))
	return slices.Sorted(maps.Keys(changes))
}

func aptHolds(t *testing.T, s nodetest.Session) {
	states := s.Converge("pinned: {pkg.installed: [version: '1.0', hold: true]}", "pinned")
	assert.JSONEq(t, `{"pinned": {"old": "", "new": "1.0"}, "pinned (hold)": {"old": "install", "new": "hold"}}`, string(states["pinned"].Changes))
	s.Apply("all: pkg.uptodate", "all same")
	for _, state := range []string{"installed: [version: '2.0']", "installed: [version: '2.0', hold: true, update_holds: false]", "latest: [hold: true]", "removed: []"} {
		for _, mode := range []string{"test=True", "test=False"} {
			assert.Regexp(t, "(?i)held", s.Apply("pinned: {pkg."+state+"}", "pinned failed", mode)["pinned"].Comment)
		}
	}
	s.Converge("pinned: {pkg.installed: [version: '2.0', hold: true]}", "pinned")
	s.Converge("pinned: {pkg.installed: [version: '1.0', update_holds: true]}", "pinned")
	assert.Equal(t, "pinned", s.Shell("apt-mark showhold"))
	s.Converge("one: {pkg.held: [replace: true]}", "one")
	s.Converge("one: pkg.unheld", "one")
	assert.JSONEq(t, `"2.0"`, s.Call("pkg.latest_version pinned"))
	assert.JSONEq(t, `{"pinned": {"old": "1.0", "new": "2.0"}}`, string(s.Converge("all: pkg.uptodate", "all")["all"].Changes))
}

func aptSignedRepository(t *testing.T, s nodetest.Session) {
	fingerprint := s.Shell(debs + `REPO=/srv/www; for name in vendor flaky loose; do deb $name 1.0; done; cd $REPO
		gpg -q --batch --passphrase '' --quick-gen-key vendor ed25519; gpg -a --export >key.asc
		printf 'Date: %s\nSHA256:\n %s %s Packages\n' "$(date -Ru)" $(sha256sum Packages | cut -c 1-64) $(wc -c <Packages) | gpg --clearsign >InRelease
		gpg --with-colons -k | grep ^fpr | cut -d: -f10`)
	folder := t.TempDir()
	s.Testnode("copy", nodetest.Name+":/srv/www", folder)
	key, err := os.ReadFile(filepath.Join(folder, "www/key.asc"))
	require.NoError(t, err)
	var refusals atomic.Int32
	url := s.ServeHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/pks/lookup":
			_, _ = w.Write(key)
		case strings.Contains(r.URL.Path, "flaky") && refusals.Add(1) == 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			http.FileServer(http.Dir(folder+"/www")).ServeHTTP(w, r)
		}
	}))

	line := fmt.Sprintf("deb [signed-by=/etc/apt/keyrings/vendor.gpg] %s ./", url)
	s.Converge(fmt.Sprintf(`repo: {pkgrepo.managed: [name: '%s', key_url: '%s/key.asc', file: /etc/apt/sources.list.d/vendor.sources]}
vendor: pkg.installed`, line, url), line, "vendor")
	s.Converge(fmt.Sprintf("repo: {pkgrepo.absent: [name: '%s', keyid: '%s']}", line, fingerprint), line)
	assert.Empty(t, s.Shell("find /etc/apt/keyrings /etc/apt/sources.list.d -type f"))

	line = fmt.Sprintf("deb %s ./", url)
	managed := fmt.Sprintf("repo: {pkgrepo.managed: [name: '%s', keyserver: '%s', ", line, url)
	s.Apply(managed+"keyid: '0123456789ABCDEF']}", line+" failed")
	s.Converge(managed+"keyid: '"+fingerprint+"']}\nflaky: pkg.installed", line, "flaky")
	assert.EqualValues(t, 2, refusals.Load())
	s.Converge(managed+"disabled: true]}", line)
	assert.Equal(t, "# "+line, s.Shell("tail -n 1 /etc/apt/sources.list"))

	s.Converge(fmt.Sprintf("files: {pkg.installed: [sources: [loose: '%s/loose_1.0.deb', one: /srv/repo/one_1.0.deb]]}", url), "files")
}
