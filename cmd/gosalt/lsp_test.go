package main

import (
	"context"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// TestNeovim sets the editor up as the manual says, and has testdata/neovim.lua use it on a new project.
func TestNeovim(t *testing.T) {
	if _, err := exec.LookPath("nvim"); err != nil {
		t.Skip("needs nvim")
	}
	repository, err := filepath.Abs("../..")
	require.NoError(t, err)
	home := t.TempDir()
	run := func(dir string, words ...string) {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
		defer cancel()
		command := exec.CommandContext(ctx, words[0], words[1:]...)
		command.Dir = filepath.Join(home, dir)
		command.Env = append(command.Environ(), "HOME="+home, "SHELL=/bin/sh", "REPOSITORY="+repository)
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%q: %s", words, output)
	}
	run(".", "gosalt", "init", "lab")
	run("lab", "nvim", "--headless", "--clean", "-n", "-c", "luafile $REPOSITORY/testdata/neovim.lua")
	run("lab", "grep", "-q", "cluster_address: 192.0.2.10", "classes/cluster/ha/init.yml")
	run("lab", "gosalt", "validate")
	run("lab", "gosalt", "test")
}
