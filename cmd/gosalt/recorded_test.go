package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/nodetest"
)

// runRecorded holds gosalt to results that were recorded from Salt, with the harness beside them.
func runRecorded(t *testing.T, suite string, programs []string, arguments ...string) {
	t.Helper()
	for _, program := range append(programs, "python3") {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("the harness needs %s", program)
		}
	}
	arguments = append(arguments, "--", nodetest.Build(t), "call")
	output, err := exec.Command(filepath.Join("../../testdata", suite, "check"), arguments...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func TestRecordedStates(t *testing.T) {
	var arguments []string
	// The others run in namespaces, which takes root.
	if os.Getenv("GOSALT_TESTNODE") != "1" {
		arguments = []string{"--tag", "core"}
	}
	runRecorded(t, "states", []string{"git", "bash", "tar", "bzip2", "xz", "zip"}, append(arguments, "-v")...)
}

func TestRecordedServices(t *testing.T) {
	nodetest.Require(t)
	runRecorded(t, "services", nil, "-v")
}
