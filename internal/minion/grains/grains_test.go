package grains

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

const testID = "web1.example.org"

func simulated(t testing.TB, system string, files map[host.Path]string) *image.Image {
	profile, err := image.Builtin(system)
	require.NoError(t, err)
	more := image.Profile{Files: map[host.Path]image.File{}}
	for path, content := range files {
		more.Files[path] = image.File{Content: content}
	}
	return image.New(profile.Extend(more))
}

func grainsOf(t testing.TB, view host.View, static *value.Dict, custom Custom) *value.Dict {
	return New(t.Context(), &config.Config{ID: testID, FQDNs: true}, view, static, custom)
}

func texts(grains *value.Dict, names ...string) []string {
	var found []string
	for _, name := range names {
		found = append(found, value.Text(value.OrNone(value.Lookup(grains, name, ":"))))
	}
	return found
}

func TestSimulatedSystems(t *testing.T) {
	for system, want := range map[string][]string{
		"debian": {"Debian", "Debian", "bookworm", "Debian-12", "amd64"},
		"ubuntu": {"Ubuntu", "Debian", "jammy", "Ubuntu-22.04", "amd64"},
		"rocky":  {"Rocky", "RedHat", "Blue Onyx", "Rocky Linux-9", "x86_64"},
	} {
		machine := simulated(t, system, nil)
		grains := grainsOf(t, machine, nil, nil)
		assert.Equal(t, want, texts(grains, "os", "os_family", "oscodename", "osfinger", "osarch"))
		assert.Equal(t, []string{"web1", "web1", testID, "example.org", "['192.0.2.10']", "systemd", "2", "4096"},
			texts(grains, "host", "nodename", "fqdn", "domain", "fqdn_ip4", "init", "num_cpus", "mem_total"))
		assert.Greater(t, grains.Len(), 60)
		assert.Empty(t, machine.Guesses())
	}
}

func TestGrainsFromFiles(t *testing.T) {
	for _, test := range []struct {
		path                host.Path
		content, name, want string
	}{
		{"/etc/os-release", "NAME=\"Red Hat Enterprise Linux\"\nID=rhel\nVERSION_ID=9.2", "os", "RedHat"},
		{"/etc/os-release", "NAME=\"CentOS Stream\"\nID=centos\nVERSION_ID=9", "osfinger", "CentOS Stream-9"},
		{"/etc/os-release", "NAME='Kali GNU/Linux'\r\nID=kali\r\nID_LIKE=debian\r\n", "os_family", "Debian"},
		{"/etc/os-release", "NAME=SLES\nID=sles\nID_LIKE=suse\nVERSION_ID=15.6", "osfinger", "SLES-15"},
		{"/etc/os-release", "NAME=Arch Linux\nID=arch", "osrelease_info", "()"},
		{"/proc/mdstat", "Personalities : [raid1]\nmd1 : active\nmd0 : active\n", "mdadm", "['md0', 'md1']"},
		{"/etc/resolv.conf", "nameserver ::1\nnameserver 10.0.0.1 # main\n", "dns:ip4_nameservers", "['10.0.0.1']"},
		{"/proc/cmdline", "quiet root=UUID=1", "kernelparams", "[('quiet', None), ('root', 'UUID=1')]"},
		{"/proc/net/route", "tun0 00000000 00000000 0001 0 0 5 00000000 0 0 0", "ip4_gw", "True"},
		{"/sys/class/dmi/id/product_uuid", "AB-CD\n", "uuid", "ab-cd"},
	} {
		grains := grainsOf(t, simulated(t, "debian", map[host.Path]string{test.path: test.content}), nil, nil)
		assert.Equal(t, []string{test.want}, texts(grains, test.name), test.content)
	}
}

// watched passes for a real machine, and notes each process and DNS question.
type watched struct {
	host.View
	probes, questions int
}

func (*watched) RunMode() host.RunMode { return host.Real }

func (*watched) System() host.System { return host.System{Hostname: "box"} }

func (w *watched) Probe(context.Context, host.Command) (host.Result, error) {
	w.probes++
	return host.Result{}, nil
}

func (w *watched) LookupDNS(_ context.Context, question host.Question) ([]string, error) {
	w.questions++
	return map[string][]string{"CNAME": {"box.example.org."}, "A": {"192.0.2.9"}}[question.Type], nil
}

func TestCostlyGrainsWaitUntilNamed(t *testing.T) {
	machine := &watched{View: simulated(t, "debian", nil)}
	grains := grainsOf(t, machine, nil, nil)
	assert.Equal(t, []string{testID, "Debian", "box", "None"}, texts(grains, "id", "os_family", "host", "roles"))
	assert.Zero(t, machine.probes)
	assert.NotContains(t, slices.Collect(grains.Names()), "fqdn_ip4")
	assert.Zero(t, machine.questions)
	assert.Equal(t, []string{"['192.0.2.9']"}, texts(grains, "fqdn_ip4"))
	assert.Equal(t, []string{"box.example.org"}, texts(grainsOf(t, machine, nil, nil), "fqdn"))
}

func TestOrderIgnoresWhatWasRead(t *testing.T) {
	machine := simulated(t, "debian", nil)
	untouched, read := grainsOf(t, machine, nil, nil), grainsOf(t, machine, nil, nil)
	texts(read, "virtual", "os")
	assert.Equal(t, value.Repr(untouched), value.Repr(read))
}

type customGrains struct{ *value.Dict }

func (c customGrains) Affects(name string, _ bool) bool { return c.Field(name) != nil }
func (c customGrains) Grains() *value.Dict              { return c.Dict }

func TestPrecedence(t *testing.T) {
	static := value.NewDict().With("os", value.Str("static"))
	custom := customGrains{value.NewDict().With("os", value.Str("custom")).With("osarch", value.Str("custom"))}
	grains := grainsOf(t, simulated(t, "debian", nil), static, custom)
	grains.Delete(value.Str("kernel"))
	for range 2 {
		assert.Equal(t, []string{"Debian", "static", "custom", "None"}, texts(grains, "os_family", "os", "osarch", "kernel"))
		grains.Entries()
	}
}

func FuzzSystemFiles(f *testing.F) {
	f.Add("ID=x\nVERSION_ID=1.a\nnameserver 10.0.0.1\n127.0.0.1 localhost box\nMemTotal: 5 kB")
	f.Add("e 00 0 00 fd000000000000000000000000000001 1 0 00000000 3 eth0")
	f.Fuzz(func(t *testing.T, text string) {
		files := map[host.Path]string{}
		for _, path := range []host.Path{
			"/etc/os-release", "/etc/hosts", "/etc/resolv.conf", "/proc/cmdline", "/proc/cpuinfo", "/proc/meminfo", "/proc/0/net/route", "/proc/0/net/ipv6_route",
		} {
			files[path] = text
		}
		grains := grainsOf(t, &watched{View: simulated(t, "debian", files)}, nil, nil)
		assert.Subset(t, slices.Collect(grains.Names()), []string{"os", "fqdn", "dns", "ip_gw", "mem_total"})
	})
}
