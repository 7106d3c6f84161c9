package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/nodetest"
)

func TestPackageVersion(t *testing.T) {
	for module, want := range map[string]string{
		"v1.2.0":      "1.2.0",
		"v1.2.0-rc.1": "1.2.0~rc.1",
		"v1.2.1-0.20260102030405-0123456789ab+dirty": "1.2.1~0.20260102030405.0123456789ab+dirty",
	} {
		assert.Equal(t, want, packageVersion(module))
	}
}

func TestManPageFollowsTheHelp(t *testing.T) {
	help := map[string]string{
		"":     "Top\n\nFor authors:\n  heat  Stacks\n\nFor everyone:\n  completion  Complete\n\nFlags:\n",
		"heat": "Stacks\n\nCommands:\n  check  Check\n\nFlags:\n",
		"heat check": "Check it.\n.yml files too.\n\nUsage:\n  gosalt heat check FILE\n\nExamples:\n  gosalt heat check a\n\n" +
			"Flags:\n  -h, --help  help\n  -e, --env file   a \\ file, or\n                   --none\n",
	}
	page, err := manPage(stamp{}, func(command []string) (string, error) { return help[strings.Join(command, " ")], nil })
	require.NoError(t, err)
	assert.Contains(t, page, `.SH COMMANDS
.SS heat check
.B \&gosalt heat check FILE
.PP
\&Check it.
\&.yml files too.
.PP
.nf
.RS
\&gosalt heat check a
.RE
.fi
.TP
.B \&\-e, \-\-env file
\&a \e file, or
\&\-\-none
.SH EXIT STATUS
`)
}

// inClone runs a script in a new clone of the last commit, and returns the clone.
func inClone(t *testing.T, script string) string {
	clone := t.TempDir()
	command := exec.Command("sh", "-ec", `git clone -q "file://$1" .; `+script, "sh", nodetest.Root())
	command.Dir = clone
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return clone
}

// assertDoesTheJob applies the README's example with the node's gosalt, which was built in clone.
func assertDoesTheJob(t *testing.T, node *nodetest.Node, clone string) {
	commit, err := run(nil, "git", "-C", clone, "rev-parse", "HEAD")
	require.NoError(t, err)
	version := node.Shell("gosalt version")
	assert.Contains(t, version, "commit "+strings.TrimSpace(commit))
	assert.NotContains(t, version, "dirty")
	node.Shell("gosalt apply kubernetes --offline")
	node.Copy(filepath.Join(clone, "examples/site"), "/srv")
	node.Shell("cd /srv/site; sudo gosalt apply --node web1; sudo gosalt apply --node web1 --exit-code")
	assert.Equal(t, "Hello from web1", node.Shell("curl -s localhost:8080"))
}

func TestGoInstallOnANode(t *testing.T) {
	node := nodetest.NewLab(t, "nginx").Up("fresh")
	clone := inClone(t, `CGO_ENABLED=0 GOBIN=$PWD/dist go install ./cmd/gosalt`)
	node.Copy(filepath.Join(clone, "dist/gosalt"), "/usr/local/bin")
	assertDoesTheJob(t, node, clone)
}

func TestPackageOnANode(t *testing.T) {
	nodetest.Require(t)
	if _, err := exec.LookPath("nfpm"); err != nil {
		t.Skip("needs nfpm: see docs/install.md")
	}
	script := "go run ./internal/dev/release -arch " + runtime.GOARCH + "; cd dist; sha256sum -c SHA256SUMS"
	clone := inClone(t, script)
	sums := func(clone string) string {
		text, err := os.ReadFile(filepath.Join(clone, "dist/SHA256SUMS"))
		require.NoError(t, err)
		return string(text)
	}
	assert.Equal(t, sums(clone), sums(inClone(t, "umask 077; chmod -R go= .; export TZ=Asia/Tokyo; "+script)), "not reproducible")

	node := nodetest.NewLab(t, "nginx").Up("fresh")
	node.Copy(filepath.Join(clone, "dist"), "/srv")
	node.Shell("dpkg --path-include '*' -i /srv/dist/*.deb")
	assert.Empty(t, node.Shell("dpkg --verify gosalt"))
	assert.Equal(t, "disabled\ninactive", node.Shell("systemctl is-enabled gosalt-pull.timer || systemctl is-active gosalt-pull.timer || true"))
	node.Shell(`zgrep -q '^.SS heat import' /usr/share/man/man1/gosalt.1.gz; bash -n /usr/share/bash-completion/completions/gosalt`)
	assertDoesTheJob(t, node, clone)

	node.Shell("systemctl enable gosalt-pull.timer; dpkg -i /srv/dist/*.deb; systemctl is-enabled gosalt-pull.timer")
	node.Shell("dpkg --purge gosalt; test ! -L /etc/systemd/system/timers.target.wants/gosalt-pull.timer")
}
