// Package familytest tests a family of states from the scenarios in its testdata folder.
//
// For each SLS of a scenario it checks that the preview equals the run, that a second run is quiet, and
// that an offline run agrees. The run is on a machine in memory that replays what the family's programs
// once answered, so any user can run it. With GOSALT_TESTNODE=1 it is also made on a test node, with the real
// programs; GOSALT_RECORD=1 then writes their replies anew. CONTRIBUTING.md describes the format.
package familytest

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/nodetest"
	"gosalt/internal/host/linux"
)

const repliesOnNode = "/tmp/replies.json"

// Run tests every testdata/*.txtar of the package, apart from the pieces for random sequences.
func Run(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		if filepath.Base(file) == RandomFile {
			continue
		}
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			s := readScenario(t, file)
			if nodetest.Inside() {
				s.record(t)
				return
			}
			if s.real {
				t.Run("real", s.onNode)
			}
			t.Run("replayed", s.replay)
		})
	}
}

func (s *scenario) repliesFile() string {
	return strings.TrimSuffix(s.file, ".txtar") + ".replies.json"
}

func (s *scenario) onNode(t *testing.T) {
	node := nodetest.Boot(t, s.packages...)
	s.prepare(node)
	test, _, _ := strings.Cut(t.Name(), "/")
	name := strings.TrimSuffix(filepath.Base(s.file), ".txtar")
	node.RunTest("^"+test+"$/^"+regexp.QuoteMeta(name)+"$", []string{s.file})
	if os.Getenv("GOSALT_RECORD") == "" {
		return
	}
	require.NoError(t, os.WriteFile(s.repliesFile(), []byte(node.Shell("cat "+repliesOnNode)+"\n"), 0o644))
}

// record runs within the test node.
func (s *scenario) record(t *testing.T) {
	machine := &recorder{Host: linux.New(linux.Options{}), tape: newTape(s)}
	require.NoError(t, s.give(machine.Host))
	machine.tape.Start = machine.changedFiles()
	s.play(t, machine, machine.tape)
	data, err := json.MarshalIndent(machine.tape, "", " ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(repliesOnNode, data, 0o600))
}

func (s *scenario) replay(t *testing.T) {
	recorded := newTape(s)
	data, err := os.ReadFile(s.repliesFile())
	if !errors.Is(err, fs.ErrNotExist) {
		require.NoError(t, errors.Join(err, json.Unmarshal(data, recorded)))
	}
	s.play(t, newPlayer(t, s, recorded), recorded)
}
