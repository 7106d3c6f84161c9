package git_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/afero"

	"gosalt/engine/node"
	"gosalt/engine/project"
	"gosalt/internal/dev/familytest"
	"gosalt/internal/host/linux"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/py/pyyaml"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

// TestRealGit runs what recorded replies cannot show, such as the files that a killed git leaves. Each script
// starts in a folder, $WORK, that is both a project and the user's home.
func TestRealGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/real",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			return os.WriteFile(filepath.Join(env.WorkDir, "gosalt.yml"), []byte("root_dir: "+env.WorkDir+"/root\n"), 0o644)
		},
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"expand": expand,
			"call":   func(ts *testscript.TestScript, fails bool, words []string) { call(t, ts, fails, words) },
		},
	})
}

// expand FILE... replaces $WORK.
func expand(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		text := strings.ReplaceAll(ts.ReadFile(file), "$WORK", ts.Getenv("WORK"))
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(text), 0o644))
	}
}

// call FUNCTION ARGUMENT... prints the answer as JSON, or the error.
func call(t *testing.T, ts *testscript.TestScript, fails bool, words []string) {
	opened, err := project.Open(project.Layout{Fs: afero.NewOsFs(), Dir: ts.MkAbs(".")})
	ts.Check(err)
	machine := linux.New(linux.Options{})
	for _, pair := range machine.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		machine.Setenv(name, nil)
	}
	for _, name := range []string{"HOME", "PATH", "DISPLAY", "GIT_EDITOR", "GIT_CONFIG", "GIT_DIR", "GIT_WORK_TREE"} {
		if text := ts.Getenv(name); text != "" {
			machine.Setenv(name, &text)
		}
	}
	target := opened.Node(t.Context(), "node1", machine, node.Options{})
	defer target.Close()
	answer, status, err := target.Call(t.Context(), words[0], pyyaml.SplitArguments(words[1:]))
	if err == nil {
		var text []byte
		text, err = pyjson.Append(nil, answer, pyjson.Options{Indent: 4})
		_, _ = fmt.Fprintf(ts.Stdout(), "%s\n", text)
	}
	if status != 0 {
		err = errors.Join(err, fmt.Errorf("status %d", status))
	}
	if err != nil {
		_, _ = fmt.Fprintln(ts.Stderr(), err)
	}
	if (err != nil) != fails {
		ts.Fatalf("the call ended with the error %v", err)
	}
}
