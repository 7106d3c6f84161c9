package mount

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/minion"
	"gosalt/modules/kit/sysconf"
)

func TestDiffering(t *testing.T) {
	current := parseMount("1 2 0:3 / /a rw,nosuid,relatime shared:1 - tmpfs tmpfs rw,size=1024k,vers=4.2")
	for _, c := range []struct{ wanted, former, differing string }{
		{"defaults,rw,exec,nofail,x-systemd.automount", "", ""},
		{"size=1M,mode=0700,nfsvers=4", "", ""},
		{"size=1048000", "", ""},
		{"size=2m,nodev", "", "nodev,size=2m"},
		{"suid,ro", "", "ro,suid"},
		{"defaults", "nosuid,noexec", "nosuid"},
	} {
		wanted := Entry{Type: "tmpfs", Options: splitOptions(c.wanted)}
		assert.Equal(t, c.differing, strings.Join(Comparison{}.Differing(nil, &current, wanted, splitOptions(c.former)), ","), c.wanted)
	}
}

func TestOptionsThatTheKernelRespells(t *testing.T) {
	for shown, wanted := range map[string]string{
		"vfat /dev/a rw,fmask=0077,dmask=0077":          "umask=077",
		"btrfs /dev/a rw,compress=zstd:3,subvol=/@home": "compress=zstd,subvol=@home",
	} {
		current := parseMount("1 2 0:3 / /a rw - " + shown)
		assert.Empty(t, Comparison{}.Differing(nil, &current, Entry{Options: splitOptions(wanted)}, nil))
		other := splitOptions("compress=lzo,subvol=@,umask=022")
		assert.Equal(t, other, Comparison{}.Differing(nil, &current, Entry{Options: other}, nil))
	}
}

// keeping holds on to what undo would run.
type keeping struct {
	host.Host
	back []host.Action
}

func (k *keeping) Keep(_ context.Context, _ host.Thing, describe func() (host.Reversal, error)) {
	reversal, _ := describe()
	k.back = append(k.back, reversal.Back...)
}

// A test node cannot swap.
func TestUndoOfSwapoffKeepsPriorityAndDiscard(t *testing.T) {
	system, err := image.Builtin("debian")
	require.NoError(t, err)
	machine := &keeping{Host: overlay.New(image.New(system), overlay.Options{})}
	require.NoError(t, sysconf.Put(machine, "/proc/swaps", "/swap file 1024 0 5\n"))
	require.NoError(t, sysconf.Put(machine, "/etc/fstab", "/other none swap discard\n/swap none swap sw,discard=pages\n"))
	_, err = swapOff{"/swap"}.Call(t.Context(), &minion.Env{Memory: &minion.Memory{}}, machine)
	require.NoError(t, err)
	require.Len(t, machine.back, 1)
	assert.Equal(t, "swapon --priority 5 --discard=pages -- /swap", strings.Join(machine.back[0].Command.Argv, " "))
}

func FuzzEntryIsReadBack(f *testing.F) {
	f.Add(`/dev/a /my\040files/ ext4 context="a,b",ro 0 2`)
	f.Fuzz(func(t *testing.T, line string) {
		assert.NotPanics(t, func() { parseMount(line); parseArea(line) })
		if e := parseEntry(line); e.Check() == nil && !strings.Contains(line, `\134`) {
			again := parseEntry(e.line())
			assert.True(t, e.sameIn(allFields())(&again), e.line())
		}
	})
}

func TestTmpfsOptionsAreJudgedInAdvance(t *testing.T) {
	check := func(options string) error { return checkTmpfs(Entry{Type: "tmpfs", Options: splitOptions(options)}) }
	assert.NoError(t, check("defaults,size=10%,nr_inodes=1k,mode=1777,uid=www-data,noexec,nofail,x-systemd.automount"))
	assert.ErrorContains(t, check("size=lots"), `size of tmpfs cannot be "lots"`)
	assert.ErrorContains(t, check("mode=0999"), "mode of tmpfs")
	assert.ErrorContains(t, check("szie=1m"), "no option szie")
}

func TestPasswordsStayOutOfArguments(t *testing.T) {
	system, err := image.Builtin("debian")
	require.NoError(t, err)
	machine := overlay.New(image.New(system), overlay.Options{})
	require.NoError(t, machine.PutFile("/usr/sbin/mount.cifs", host.Bytes(""), host.Attrs{Mode: new(host.Mode(0o755))}))
	for line, environment := range map[string][]string{
		"//files/a /a cifs user=ann,password=hunter2":      {"PASSWD=hunter2"},
		"//files/a /a auto user=ann,password=hunter2":      {"PASSWD=hunter2"},
		"//files/a /a cifs user=ann%hunter2":               {"PASSWD=hunter2"},
		"//files/a /a cifs pass=hunter2,password2=hunter2": nil,
		"mon:/ /a ceph remount,secret=hunter2":             nil,
		"curlftpfs#ann:hunter2@files /a fuse ro":           nil,
	} {
		assert.NoError(t, discreetly(machine, parseEntry(line), func(command host.Command) error {
			assert.NotContains(t, strings.Join(command.Argv, " "), "hunter2", line)
			assert.Equal(t, environment, command.Env, line)
			if environment != nil {
				return nil
			}
			table := host.Path(command.Argv[2])
			info, err := machine.Stat(table)
			require.NoError(t, err)
			assert.Equal(t, host.Mode(0o600), info.Mode)
			text, err := host.ReadFile(machine, table)
			assert.Contains(t, string(text), "hunter2")
			return err
		}))
	}
}
