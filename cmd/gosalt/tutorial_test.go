package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/nodetest"
)

// The pages whose every command these tests run.
const (
	readme   = "README.md"
	tutorial = "docs/tutorial.md"
)

// needsNode is false only of commands that leave this machine alone.
func (s pageStep) needsNode() bool {
	words := strings.Fields(strings.Replace(s.command, "go run ./cmd/gosalt", "gosalt", 1))
	if words[0] != "gosalt" {
		return !slices.Contains([]string{"mkdir", "git", "go", "CGO_ENABLED=0"}, words[0])
	}
	name, flags, err := parseShown(words[1:])
	return err != nil || !worksOffline(name, flags)
}

// typeHere runs a step's command on this machine.
func (s pageStep) typeHere(t *testing.T, folder string, env ...string) {
	command := exec.CommandContext(t.Context(), "sh", "-c", s.command)
	command.Dir = folder
	command.Env = append(command.Environ(), env...)
	printed, err := command.CombinedOutput()
	s.check(t, string(printed), err != nil)
}

func TestReadme(t *testing.T) {
	t.Parallel()
	installed := t.TempDir()
	for _, step := range readSteps(t, readme) {
		// This test is a part of go test.
		if !strings.HasPrefix(step.command, "go test ") && !step.needsNode() {
			step.typeHere(t, nodetest.Root(), "GOBIN="+installed)
		}
	}
	assert.FileExists(t, filepath.Join(installed, "gosalt"))
}

func TestTutorial(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	gitConfig := filepath.Join(folder, "gitconfig")
	require.NoError(t, os.WriteFile(gitConfig, []byte("[user]\nname = test\nemail = test@example.org\n"), 0o644))
	for _, step := range readSteps(t, tutorial) {
		below, isCD := strings.CutPrefix(step.command, "cd ")
		switch {
		case step.path != "":
			require.NoError(t, os.WriteFile(filepath.Join(folder, step.path), []byte(step.content), 0o644))
		case isCD:
			folder = filepath.Join(folder, below)
		case !step.needsNode():
			step.typeHere(t, folder, "GIT_CONFIG_GLOBAL="+gitConfig)
		}
	}
	require.NoError(t, os.RemoveAll(filepath.Join(folder, ".git")))
	assert.Equal(t, filesBelow(t, "../../examples/site"), filesBelow(t, folder), "the example is the tutorial's result")
}

func filesBelow(t *testing.T, folder string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(folder, path))
		files[path] = string(content)
		return err
	}))
	return files
}

// TestTutorialOnNodes is a user with sudo, who installs gosalt as the README says and then does the whole tutorial.
func TestTutorialOnNodes(t *testing.T) {
	t.Parallel()
	lab := nodetest.NewLab(t, "git", "nginx", "openssh-client")
	own := lab.Up("throwaway")
	second := lab.Up("web2")
	own.Shell(`apt-get install -qq -y --no-install-recommends git openssh-client
		useradd -m reader; echo 'reader ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/reader
		echo ` + second.Address + ` web2 >>/etc/hosts
		cd ~reader; mkdir -p go/bin .ssh
		ssh-keygen -q -t ed25519 -N '' -f .ssh/id_ed25519; ssh-keyscan web2 >.ssh/known_hosts; echo 'User root' >.ssh/config
		git config -f .gitconfig user.name test; git config -f .gitconfig user.email test@example.org`)
	second.WriteFile("/root/.ssh/authorized_keys", own.Shell("cat ~reader/.ssh/id_ed25519.pub"))
	own.Copy(nodetest.Build(t), "/home/reader/go/bin")
	own.Copy(filepath.Join(nodetest.Root(), "examples"), "/home/reader")
	own.Shell("chown -R reader: ~reader")

	steps := slices.DeleteFunc(readSteps(t, readme), func(s pageStep) bool { return !s.needsNode() })
	folder := "/home/reader"
	typeThere := func(script string) nodetest.Result {
		return own.Run("su", "-", "reader", "-c", "exec 2>&1; cd "+folder+" && "+script)
	}
	for _, step := range append(steps, readSteps(t, tutorial)...) {
		below, isCD := strings.CutPrefix(step.command, "cd ")
		switch {
		case step.path != "":
			require.Zero(t, typeThere("cat >"+step.path+" <<'END'\n"+step.content+"END").Status, step.place)
		case isCD:
			folder += "/" + below
		default:
			result := typeThere(step.command)
			step.check(t, result.Stdout, result.Status != 0)
		}
	}
}
