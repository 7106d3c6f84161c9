package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"gosalt/internal/minion/python/sandbox"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) {
	syscall.Umask(0o022)
	testscript.Main(m, map[string]func(){"gosalt": main, "salt-call": main, "reclass": main, "salt": main, "salt-ssh": main, "salt-run": main})
}

// TestScripts runs testdata/script/GROUP/NAME.txtar. Each scenario starts in a folder, $WORK, that is both
// a project and a Salt configuration: formulas/ and pillar/ are the roots, and the journal stays below
// root/. A scenario's own gosalt.yml or etc/minion is added to the settings.
func TestScripts(t *testing.T) {
	groups, err := filepath.Glob("../../testdata/script/*")
	require.NoError(t, err)
	for _, group := range groups {
		t.Run(filepath.Base(group), func(t *testing.T) {
			testscript.Run(t, testscript.Params{
				Dir:                 group,
				Setup:               writeSettings,
				RequireExplicitExec: true,
				Condition:           condition,
				Cmds: map[string]func(*testscript.TestScript, bool, []string){
					"expand": expand, "serve": serve, "status": wantStatus, "mode": mode,
					"vault-server": startVault, "vault-expiry": awaitExpiry,
				},
			})
		})
	}
}

// condition answers [root]; [mounts]: whether a scenario can mount a tmpfs in a namespace of its own; and
// [confines]: whether the kernel can confine Python.
func condition(name string) (bool, error) {
	if name == "confines" {
		return sandbox.Gap() == "", nil
	}
	if name == "mounts" {
		return exec.Command("unshare", "--map-root-user", "--mount", "mount", "-t", "tmpfs", "tmpfs", os.TempDir()).Run() == nil, nil
	}
	return name == "root" && os.Geteuid() == 0, nil
}

func writeSettings(env *testscript.Env) error {
	env.Setenv("SALT_CONFIG_DIR", filepath.Join(env.WorkDir, "etc"))
	env.Setenv("HOME", env.WorkDir)
	common := "id: node1\nroot_dir: " + env.WorkDir + "/root\n"
	if err := os.MkdirAll(filepath.Join(env.WorkDir, "etc/minion.d"), 0o755); err != nil {
		return err
	}
	for name, settings := range map[string]string{
		"gosalt.yml": common,
		"etc/minion": common + "file_client: local\nfile_roots: {base: [../formulas]}\npillar_roots: {base: [../pillar]}\n",
	} {
		path := filepath.Join(env.WorkDir, name)
		own, _ := os.ReadFile(path)
		if err := os.WriteFile(path, slices.Concat([]byte(settings), own), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// expand FILE... replaces $WORK and other variables in files.
func expand(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		text := os.Expand(ts.ReadFile(file), func(name string) string {
			if known := ts.Getenv(name); known != "" {
				return known
			}
			return "${" + name + "}"
		})
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(text), 0o644))
	}
}

// serve DIR serves a folder on loopback, at $URL.
func serve(ts *testscript.TestScript, _ bool, words []string) {
	server := httptest.NewServer(http.FileServer(http.Dir(ts.MkAbs(words[0]))))
	ts.Defer(server.Close)
	ts.Setenv("URL", server.URL)
}

// wantStatus is "status N COMMAND...", which runs a command that must exit with N.
func wantStatus(ts *testscript.TestScript, _ bool, words []string) {
	got := 0
	if err := ts.Exec(words[1], words[2:]...); err != nil {
		exit, ok := err.(interface{ ExitCode() int })
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != words[0] {
		ts.Fatalf("exit status %d, want %s", got, words[0])
	}
}

// mode PATH OCTAL checks a path's permission bits.
func mode(ts *testscript.TestScript, _ bool, words []string) {
	info, err := os.Stat(ts.MkAbs(words[0]))
	ts.Check(err)
	if got := strconv.FormatUint(uint64(info.Mode().Perm()), 8); got != words[1] {
		ts.Fatalf("%s has mode %s, want %s", words[0], got, words[1])
	}
}
