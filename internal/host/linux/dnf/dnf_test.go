package dnf

import (
	"context"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
	"gosalt/internal/host/linux/pkgrun"
)

// machine has dnf 5 installed, and runs it as dnf if five is set. Commands get their answers in turn.
type machine struct {
	pkgrun.Machine
	five     bool
	files    map[host.Path]string
	answers  []host.Result
	commands []string
}

func (m *machine) Stat(path host.Path) (host.Info, error) {
	if m.five || path == "/usr/bin/dnf5" {
		return host.Info{ID: host.FileID{Inode: 5}}, nil
	}
	return host.Info{ID: host.FileID{Inode: 4}}, nil
}

func (m *machine) Content(path host.Path) (host.Content, error) {
	if text, ok := m.files[path]; ok {
		return host.Bytes(text), nil
	}
	return nil, fs.ErrNotExist
}

func (m *machine) Run(_ context.Context, command host.Command) (answer host.Result, _ error) {
	m.commands = append(m.commands, strings.Join(command.Argv, " "))
	if len(m.answers) > 0 {
		answer, m.answers = m.answers[0], m.answers[1:]
	}
	return answer, nil
}

func (m *machine) Probe(ctx context.Context, command host.Command) (host.Result, error) {
	return m.Run(ctx, command)
}

func (*machine) Wait(context.Context, time.Duration) error { return nil }

const lockTOML = `version = "1.0"
[[packages]]
name = "bash"
comment = "added by the versionlock command"
[[packages.conditions]]
key = "evr"
comparator = "="
value = "5.2.15-5.fc39"

[[packages]]
name = "skipped"
conditions = [{key = "evr", comparator = "!=", value = "1-1"}]
`

func TestEachDNFHasItsOwnLocks(t *testing.T) {
	files := map[host.Path]string{
		"/etc/dnf/versionlock.toml":         lockTOML,
		"/etc/dnf/plugins/versionlock.list": "# added today\nlib-c-0:2.34-1.*\n!skipped-0:1-1.*\n",
	}
	for five, want := range map[bool]map[string]bool{true: {"bash": true}, false: {"lib-c": true, "lib-c.s390": true}} {
		db, err := New(&machine{five: five, files: files, answers: []host.Result{{Stdout: "lib-c 0:2.34-1 s390 \n"}}}).Installed(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, db.Held)
	}
	files["/etc/dnf/versionlock.toml"] = "[[packages"
	_, err := New(&machine{five: true, files: files}).Installed(t.Context())
	assert.ErrorContains(t, err, "/etc/dnf/versionlock.toml: ")
}

func TestALockIsDeletedByItsBareName(t *testing.T) {
	m := &machine{five: true}
	require.NoError(t, New(m).Hold(t.Context(), []string{"glibc.i686", "python3.11"}, false))
	assert.Contains(t, m.commands[0], " versionlock delete glibc python3.11")
}

func TestDisableExcludes(t *testing.T) {
	for _, test := range []struct {
		five        bool
		given, want string
	}{
		{false, "all", "--disableexcludes=all"},
		{true, "all", "--setopt=disable_excludes=*"},
		{true, "main", "--setopt=disable_excludes=main"},
	} {
		m := &machine{five: test.five}
		_, err := New(m).Refresh(t.Context(), host.Repositories{DisableExcludes: test.given})
		require.NoError(t, err)
		assert.Equal(t, []string{"dnf --assumeyes --setopt=exit_on_lock=True " + test.want + " makecache --refresh"}, m.commands)
	}
}

func TestTheLockOfDNF5IsAwaited(t *testing.T) {
	m := &machine{five: true, answers: []host.Result{{Status: 1, Stderr: "Transaction failed: Failed to obtain rpm transaction lock. Another transaction is in progress."}}}
	require.NoError(t, New(m).Change(t.Context(), host.Transaction{Targets: []host.PackageTarget{{Name: "demo"}}}, &host.PackageDB{}, nil))
	assert.Len(t, m.commands, 2)
}

func TestAPreviewWithoutRepositoriesFindsNothing(t *testing.T) {
	refusal := host.Result{Status: 2, Stderr: `No matching repositories for *. Add "--help" for more information about the arguments.`}
	offers, err := New(&machine{five: true, answers: []host.Result{refusal, refusal}}).Offers(t.Context(), []string{"demo"}, host.Repositories{ReadOnly: true})
	require.NoError(t, err)
	assert.Empty(t, offers)
}

func FuzzParsers(f *testing.F) {
	f.Add(lockTOML)
	f.Add("bash 0:5.2-1 noarch sh, bash, ")
	f.Fuzz(func(t *testing.T, text string) {
		names, _ := parseLockList([]byte(text))
		assert.NotContains(t, names, "")
		if name, _, _, ok := readLine(text); ok {
			assert.NotContains(t, name, " ")
		}
	})
}
