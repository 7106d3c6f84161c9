// Package systemtest tries the states of system settings against real programs on a test node.
package systemtest

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/nodetest"
)

type outcome struct {
	Result  *bool
	Comment string
	Changes map[string]json.RawMessage
}

type machine struct {
	*nodetest.Node
	t *testing.T
}

// apply runs the states of an SLS.
func (m machine) apply(sls string, words ...string) map[string]outcome {
	m.WriteFile("/srv/salt/main.sls", sls)
	result := m.Run(append([]string{"gosalt", "call", "--local", "--out=json", "state.apply", "main"}, words...)...)
	var printed struct{ Local map[string]outcome }
	require.NoError(m.t, json.Unmarshal([]byte(result.Stdout), &printed), result.Stdout+result.Stderr)
	require.NotEmpty(m.t, printed.Local)
	return printed.Local
}

// converge checks that each state is foretold to change, changes, and then has nothing to do.
func (m machine) converge(sls string) {
	m.t.Helper()
	const fingerprint = `find /etc /mnt /var/spool /usr/lib/locale -printf '%p %T@\n' | sort | cat - /proc/mounts | sha256sum`
	before := m.Shell(fingerprint)
	for id, state := range m.apply(sls, "test=True") {
		assert.Nil(m.t, state.Result, "preview of %s: %s", id, state.Comment)
	}
	assert.Equal(m.t, before, m.Shell(fingerprint), "the preview changed the node")
	for id, state := range m.apply(sls) {
		assert.Equal(m.t, new(true), state.Result, "%s: %s", id, state.Comment)
		assert.NotEmpty(m.t, state.Changes, id)
	}
	m.unchanged(sls)
}

func (m machine) unchanged(sls string) {
	m.t.Helper()
	for id, state := range m.apply(sls) {
		assert.Equal(m.t, new(true), state.Result, "%s: %s", id, state.Comment)
		assert.Empty(m.t, state.Changes, "%s: %s", id, state.Comment)
	}
}

func (m machine) fails(sls, cause string) {
	m.t.Helper()
	for id, state := range m.apply(sls) {
		assert.Equal(m.t, new(false), state.Result, id)
		assert.Contains(m.t, state.Comment, cause)
	}
}

func (m machine) prints(script, wanted string) {
	m.t.Helper()
	assert.Equal(m.t, wanted, m.Shell(script), script)
}

func TestSystemStatesOnANode(t *testing.T) {
	node := nodetest.Boot(t, "locales", "tzdata")
	node.Shell("DEBIAN_FRONTEND=noninteractive apt-get -qq install -y locales tzdata; touch /etc/fstab")
	for name, check := range map[string]func(machine){
		"mounts": mounts, "alternatives": alternatives, "zone and locale": zoneAndLocale,
		"sysctl": sysctl, "modules and swap": modulesAndSwap,
	} {
		t.Run(name, func(t *testing.T) { check(machine{node.For(t), t}) })
	}
}

func mounts(m machine) {
	m.converge(`
/mnt/a b: {mount.mounted: [device: tmpfs, fstype: tmpfs, opts: 'size=1m,noexec,nosuid,mode=0755,nofail', mkmnt: true]}
/mnt/bound: {mount.mounted: [device: /mnt/a b, fstype: none, opts: bind, mkmnt: true]}
/mnt/share: {mount.mounted: [device: tmpfs, fstype: tmpfs, opts: size=1%, mkmnt: true]}`)
	m.Shell("echo kept >'/mnt/a b/file'; findmnt --verify")

	m.converge(`/mnt/a b: {mount.mounted: [device: none, fstype: tmpfs, opts: 'size=2M,nosuid']}`)
	m.prints("cat '/mnt/a b/file'; findmnt -no OPTIONS '/mnt/a b' | grep -oE 'size=[0-9k]+|noexec'", "kept\nsize=2048k")
	m.converge(`/mnt/bound: {mount.mounted: [device: /mnt/a b, fstype: none, opts: 'bind,ro']}`)
	m.prints("findmnt -no VFS-OPTIONS /mnt/bound; touch '/mnt/a b/file'", "ro,nosuid,relatime")
	m.converge(`/mnt/bound: {mount.mounted: [device: /usr/share, fstype: none, opts: bind]}`)
	m.Shell("test -d /mnt/bound/zoneinfo")

	m.fails(`/mnt/share: {mount.mounted: [device: /dev/missing, fstype: ext4]}`, "does not exist")
	m.fails(`/mnt/bad: {mount.mounted: [device: tmpfs, fstype: tmpfs, opts: colour=blue, mkmnt: true]}`, "mount exited")
	m.Shell("mountpoint /mnt/share")
	m.converge(`{% for name in ['bound', 'a b', 'share'] %}
/mnt/{{ name }}: {mount.unmounted: [persist: true]}{% endfor %}`)
	m.prints("cat /proc/mounts /etc/fstab | grep -c /mnt/ || true", "0")
}

func alternatives(m machine) {
	m.converge(`
add: {alternatives.install: [name: awk, link: /usr/bin/awk, path: /bin/cat, priority: 1]}
pick: {alternatives.set: [name: awk, path: /bin/cat]}`)
	m.converge(`awk: alternatives.auto`)
	m.converge(`awk: {alternatives.remove: [path: /bin/cat]}`)
	m.prints("update-alternatives --list awk", "/usr/bin/mawk")
}

func zoneAndLocale(m machine) {
	m.converge(`
Asia/Tokyo: timezone.system
cs_CZ.utf8: locale.present
system: {locale.system: [name: cs_CZ.UTF-8]}`)
	m.prints("date +%Z; timedatectl show --value -p Timezone; gosalt call --local --out=txt timezone.get_offset", "JST\nAsia/Tokyo\nlocal: +0900")
	m.prints("locale -a | grep cs_; grep -v '^#' /etc/locale.gen | grep .; localectl | grep -o 'LANG=.*'", "cs_CZ.utf8\ncs_CZ.UTF-8 UTF-8\nLANG=cs_CZ.UTF-8")
	m.fails(`Asia/Nowhere: timezone.system`, "there is no time zone")
	m.fails(`xx_XX.UTF-8: locale.present`, "does not list the locale")
}

func sysctl(m machine) {
	m.converge(`net.ipv4.ip_default_ttl: {sysctl.present: [value: 99]}`)
	m.fails(`net.ipv4.ip_default_ttl: {sysctl.present: [value: many]}`, "invalid argument")
	m.fails(`net.ipv4.no_such: {sysctl.present: [value: 1]}`, "does not exist")
	m.prints("sysctl -n net.ipv4.ip_default_ttl; grep = /etc/sysctl.d/99-salt.conf", "99\nnet.ipv4.ip_default_ttl = 99")
}

// modulesAndSwap uses stand-ins, since a node can neither load a module nor swap. They keep the kernel's
// tables in a folder that covers /proc for one run.
func modulesAndSwap(m machine) {
	for name, script := range map[string]string{
		"modprobe": `[ "$2" != broken ] || { echo refused >&2; exit 1; }; printf '%s 1 0 - Live\n' "$2" helper >>/proc/modules`,
		"rmmod":    `sed -i "/^$2 /d" /proc/modules`,
		"swapon":   `echo "$2 file 1024 0 -2" >>/proc/swaps`,
		"gosalt":   `exec unshare -m sh -c 'mount --rbind /proc /stand-in/real; mount --rbind /stand-in /proc; exec /usr/local/bin/gosalt "$@"' - "$@"`,
	} {
		m.WriteFile("/usr/local/sbin/"+name, "#!/bin/sh\n"+script+"\n")
	}
	defer m.Shell("rm /usr/local/sbin/*")
	m.Shell(`chmod 755 /usr/local/sbin/*; mkdir -p /stand-in/sys/kernel /stand-in/real /lib/modules/1; cd /stand-in
		ln -s real/self self; touch version modules /swapfile; echo 1 >sys/kernel/osrelease; echo Filename Type Size Used Priority >swaps
		printf 'kernel/%s.ko.xz:\n' dummy broken >/lib/modules/1/modules.dep; echo kernel/loop.ko >/lib/modules/1/modules.builtin`)
	m.converge("dummy: {kmod.present: [persist: true]}\n/swapfile: mount.swap")
	m.prints("cat /etc/modules-load.d/salt_managed.conf; grep swap /etc/fstab", "dummy\n/swapfile\t\tnone\tswap\tdefaults\t0 0")
	m.unchanged("loop: kmod.present\nhelper: kmod.present")
	m.fails("missing: kmod.present", "Kernel module missing is unavailable")
	m.fails("broken: {kmod.present: [persist: true]}", "refused")
	m.converge("dummy: {kmod.absent: [persist: true]}")
	m.prints("cat /etc/modules-load.d/salt_managed.conf", "#dummy")
}
