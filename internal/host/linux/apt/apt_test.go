package apt

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/host"
	"gosalt/internal/host/linux/pkgrun"
)

func entry(name, status, arch string) string {
	return fmt.Sprintf("Package: %s\nStatus: %s\nArchitecture: %s\nVersion: 1\nDescription: a\n Version: 2\n\n", name, status, arch)
}

func TestParseStatus(t *testing.T) {
	db := parseStatus(entry("libc", "install ok installed", "i386") + entry("dpkg", "hold ok triggers-pending", "riscv64") +
		entry("gone", "deinstall ok config-files", "all") + entry("broken", "install reinstreq half-installed", "riscv64") +
		entry("never", "purge ok not-installed", "all"))
	one := host.Package{Versions: []string{"1"}}
	assert.Equal(t, &host.PackageDB{
		Manager: host.Apt, Arch: "riscv64", Installed: map[string]host.Package{"libc:i386": one, "dpkg": one},
		Residual: map[string]string{"gone": "1", "broken": "1"}, Broken: map[string]bool{"broken": true}, Held: map[string]bool{"dpkg": true},
	}, db)
}

func TestALaterEntryReplacesAnEarlierOne(t *testing.T) {
	db := parseStatus(entry("cut", "hold ok installed", "all") + entry("done", "install ok unpacked", "all") +
		entry("cut", "install ok half-configured", "all") + entry("done", "install ok installed", "all"))
	assert.Equal(t, map[string]host.Package{"done": {Versions: []string{"1"}}}, db.Installed)
	assert.Equal(t, map[string]bool{"cut": true}, db.Broken)
	assert.Equal(t, map[string]string{"cut": "1"}, db.Residual)
	assert.Empty(t, db.Held)
}

const policy = `demo:
  Installed: 1.0
  Candidate: 2.0
  Version table:
     3.0 -1
        500 file:/srv/repo ./ Packages
     2.0 500 (phased 10%)
       1001 file:/srv/repo ./ Packages
 *** 1.0 100
        100 /var/lib/dpkg/status
awk:
  Installed: (none)
  Candidate: (none)
  Version table:
`

func TestParsePolicy(t *testing.T) {
	assert.Equal(t, map[string]host.Offer{"demo": {Candidate: "2.0", Versions: []string{"2.0", "1.0"}}, "awk": {}}, parsePolicy(policy))
}

// recording is a machine on which every command succeeds.
type recording struct {
	pkgrun.Machine
	programs []string
}

func (r *recording) Run(_ context.Context, command host.Command) (host.Result, error) {
	r.programs = append(r.programs, command.Argv[0])
	return host.Result{}, nil
}

func TestAHeldPackageStaysHeld(t *testing.T) {
	for action, want := range map[host.PackageAction][]string{
		host.Install: {"apt-get", "apt-mark"}, host.Upgrade: {"apt-get", "apt-mark"}, host.DistUpgrade: {"apt-get", "apt-mark"}, host.Remove: {"apt-get"},
	} {
		machine := &recording{}
		change := host.Transaction{Action: action, ChangeHeld: true, Targets: []host.PackageTarget{{Name: "demo"}}}
		assert.NoError(t, New(machine).Change(t.Context(), change, &host.PackageDB{Held: map[string]bool{"demo": true}}, nil))
		assert.Equal(t, want, machine.programs, action)
	}
}

// interrupted is a machine whose apt refuses until dpkg has run with a variable.
type interrupted struct {
	pkgrun.Machine
	repaired bool
}

func (i *interrupted) Run(_ context.Context, command host.Command) (host.Result, error) {
	if i.repaired = i.repaired || command.Argv[0] == "dpkg" && slices.Contains(command.Env, "ACCEPT_EULA=Y"); i.repaired {
		return host.Result{}, nil
	}
	return host.Result{Status: 100, Stderr: "E: dpkg was interrupted"}, nil
}

func TestAnInterruptedDpkgGetsTheVariables(t *testing.T) {
	assert.NoError(t, New(&interrupted{}).Change(t.Context(), host.Transaction{Env: []string{"ACCEPT_EULA=Y"}}, &host.PackageDB{}, nil))
}

func FuzzParsers(f *testing.F) {
	f.Add(policy + entry("a", "install ok installed", "all"))
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Count(text, "\n") + 1
		assert.LessOrEqual(t, len(parsePolicy(text)), lines)
		assert.LessOrEqual(t, len(parseStatus(text).Installed), lines)
	})
}

func BenchmarkParseStatus(b *testing.B) {
	var status strings.Builder
	for i := range 1000 {
		status.WriteString(strings.Repeat("Depends: libc6 (>= 2.34), libssl3 (>= 3.0.0)\n", 15) + entry(fmt.Sprint("p", i), "install ok installed", "all"))
	}
	for b.Loop() {
		parseStatus(status.String())
	}
}
