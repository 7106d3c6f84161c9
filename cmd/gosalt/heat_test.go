package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnImportedStackDrivesTheShippedFormula(t *testing.T) {
	gosalt := func(arguments ...string) string {
		var stdout, stderr strings.Builder
		require.Zero(t, run(t.Context(), append([]string{"gosalt"}, arguments...), &stdout, &stderr), "%s%s", &stdout, &stderr)
		return stdout.String()
	}
	const stack, class = "../../testdata/heat/cluster/", "classes/heat/lab/init.yml"
	before, after := t.TempDir(), filepath.Join(t.TempDir(), "after")
	gosalt("init", before)
	require.NoError(t, os.RemoveAll(filepath.Join(before, "nodes")))
	gosalt("heat", "import", stack+"top.yaml", "-e", stack+"env/lab.yaml", "--stack-name", "lab", "--into", before,
		"--role", "master=cluster.ha.control_plane", "--role", "workers=cluster.ha.worker", "--role", "rack_storage=cluster.ha.worker")
	imported, err := os.ReadFile(filepath.Join(before, class))
	require.NoError(t, err)
	text := string(imported) + "    kubernetes_node_address: ${_param:node_address}\n    kubernetes_node_number: ${_param:heat_node_number}\n"
	text += "    kubernetes_version: 1.34.3\n" // the stack's kubectl is too old for the default
	require.NoError(t, os.WriteFile(filepath.Join(before, class), []byte(text), 0o644))
	for _, unused := range []string{"classes/cluster/single", "classes/system/kubernetes/single.yml"} {
		require.NoError(t, os.RemoveAll(filepath.Join(before, unused)))
	}
	assert.Equal(t, "4 checked: 0 errors, 0 warnings, 1 silenced\nwould run: lab-master, lab-storage0, lab-worker0, lab-worker1\n",
		gosalt("validate", "-C", before))

	require.NoError(t, os.CopyFS(after, os.DirFS(before)))
	for _, edit := range []struct{ old, new, effect string }{
		{"runtime: docker", "runtime: containerd", "+ state service.running containerd_service"},
		{"kubectl_version: 1.34.1", "kubectl_version: 1.34.2", "/v1.34.2/bin/linux/amd64/kubectl"},
	} {
		require.NoError(t, os.WriteFile(filepath.Join(after, class), []byte(strings.Replace(text, edit.old, edit.new, 1)), 0o644))
		difference := gosalt("diff", before, after)
		assert.Contains(t, difference, "4 nodes: lab-master, lab-storage0, lab-worker0, lab-worker1\n")
		assert.Contains(t, difference, edit.effect)
	}
}
