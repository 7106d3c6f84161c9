package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"
	"filippo.io/age/armor"
	"github.com/rogpeppe/go-internal/testscript"

	"gosalt/internal/command/fleet/wire"
)

// labClass puts each node below a folder of its own, as the user who runs the tests.
const labClass = `parameters:
  work: %[1]s
  gosalt:
    ssh: {sudo: false, cache: %[1]s/cache}
    settings: {root_dir: "%[1]s/root/${_reclass_:name:full}"}
`

// TestFleetScripts runs testdata/fleet/*.txtar, with the script testdata/fleet/ssh in the place of ssh.
func TestFleetScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "../../testdata/fleet",
		RequireExplicitExec: true,
		Condition:           func(name string) (bool, error) { return name == "root" && os.Geteuid() == 0, nil },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": wantStatus, "mode": mode, "expand": expand, "age": encryptWord, "heard": heard, "vault-server": startVault,
		},
		Setup: func(env *testscript.Env) error {
			standIn, err := os.ReadFile("../../testdata/fleet/ssh")
			for _, folder := range []string{"bin", "classes", "instead"} {
				err = errors.Join(err, os.MkdirAll(filepath.Join(env.WorkDir, folder), 0o755))
			}
			env.Setenv("PATH", filepath.Join(env.WorkDir, "bin")+":"+env.Getenv("PATH"))
			env.Setenv("XDG_STATE_HOME", filepath.Join(env.WorkDir, "state"))
			env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, "user-cache"))
			env.Setenv("SALT_CONFIG_DIR", filepath.Join(env.WorkDir, "etc"))
			return errors.Join(err, os.WriteFile(filepath.Join(env.WorkDir, "bin/ssh"), standIn, 0o755),
				os.WriteFile(filepath.Join(env.WorkDir, "classes/lab.yml"), fmt.Appendf(nil, labClass, env.WorkDir), 0o644))
		},
	})
}

// age KEYFILE SECRET CLASSFILE writes a new key, and a class whose parameter "word" is the encrypted secret.
func encryptWord(ts *testscript.TestScript, _ bool, words []string) {
	identity, err := age.GenerateHybridIdentity()
	ts.Check(err)
	var block strings.Builder
	armoured := armor.NewWriter(&block)
	plain, err := age.Encrypt(armoured, identity.Recipient())
	ts.Check(err)
	_, err = io.WriteString(plain, words[1])
	ts.Check(errors.Join(err, plain.Close(), armoured.Close()))
	ts.Check(os.WriteFile(ts.MkAbs(words[0]), []byte(identity.String()), 0o600))
	ts.Check(os.WriteFile(ts.MkAbs(words[2]), fmt.Appendf(nil, "parameters: {word: %q}\n", strings.TrimSpace(block.String())), 0o644))
}

// heard FILE prints all that a controller sent, with its encodings undone.
func heard(ts *testscript.TestScript, _ bool, words []string) {
	for line := range strings.Lines(ts.ReadFile(words[0])) {
		var message wire.ToNode
		fmt.Fprint(ts.Stdout(), line)
		switch _ = json.Unmarshal([]byte(line), &message); {
		case message.Start != nil:
			fmt.Fprintf(ts.Stdout(), "%q\n", message.Start.Settings)
		case message.Reply != nil && message.Reply.Mapping != nil:
			fmt.Fprintf(ts.Stdout(), "%q\n", message.Reply.Mapping)
		case message.Task != nil:
			fmt.Fprintf(ts.Stdout(), "%q\n", message.Task.Pillar)
		case message.Reply != nil:
			fmt.Fprintf(ts.Stdout(), "%q\n", message.Reply.Pieces)
		}
	}
}
