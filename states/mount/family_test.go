package mount_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/familytest"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestOnARealKernel(t *testing.T) {
	m := familytest.Boot(t)
	m.Converge(`
/mnt/a b: {mount.mounted: [device: tmpfs, fstype: tmpfs, opts: 'size=1m,noexec,nosuid,mode=0755,nofail', mkmnt: true]}
/mnt/bound: {mount.mounted: [device: /mnt/a b, fstype: none, opts: bind, mkmnt: true]}
/mnt/share: {mount.mounted: [device: tmpfs, fstype: tmpfs, opts: size=1%, mkmnt: true]}`)
	m.Shell("echo kept >'/mnt/a b/file'; findmnt --verify")

	m.Converge(`/mnt/a b: {mount.mounted: [device: none, fstype: tmpfs, opts: 'size=2M,nosuid']}`)
	m.Prints("cat '/mnt/a b/file'; findmnt -no OPTIONS '/mnt/a b' | grep -oE 'size=[0-9k]+|noexec'", "kept\nsize=2048k")
	m.Converge(`/mnt/bound: {mount.mounted: [device: /mnt/a b, fstype: none, opts: 'bind,ro']}`)
	m.Prints("findmnt -no VFS-OPTIONS /mnt/bound; touch '/mnt/a b/file'", "ro,nosuid,relatime")
	m.Converge(`/mnt/bound: {mount.mounted: [device: /usr/share, fstype: none, opts: bind]}`)
	m.Shell("test -d /mnt/bound/dpkg")

	m.Fails(`/mnt/share: {mount.mounted: [device: /dev/missing, fstype: ext4]}`, "does not exist")
	m.Fails(`/mnt/bad: {mount.mounted: [device: tmpfs, fstype: tmpfs, opts: colour=blue, mkmnt: true]}`, "mount exited")
	m.Shell("mountpoint /mnt/share")
	m.Converge(`{% for name in ['bound', 'a b', 'share'] %}
/mnt/{{ name }}: {mount.unmounted: [persist: true]}{% endfor %}`)
	m.Prints("cat /proc/mounts /etc/fstab | grep -c /mnt/ || true", "0")
}

func TestUndoOfARemount(t *testing.T) {
	m := familytest.Boot(t)
	const look = "findmnt -no OPTIONS /mnt"
	m.Shell("mount -t tmpfs tmpfs /mnt")
	m.Undoes(`/mnt: {mount.mounted: [device: tmpfs, fstype: tmpfs, opts: 'size=1m,ro,noatime,nodiratime,sync']}`, look)
	m.Shell("umount /mnt; mount -t tmpfs -o size=2m,noatime,nodev tmpfs /mnt")
	m.Undoes(`/mnt: {mount.mounted: [device: tmpfs, fstype: tmpfs, opts: 'size=1m,nosuid,strictatime']}`, look)
	m.Applies(`/mnt: {mount.mounted: [device: tmpfs, fstype: tmpfs, opts: 'size=2m,nr_inodes=100']}`)
	assert.Contains(t, m.Run("gosalt", "undo").Stdout, "how it was is not kept")
}
