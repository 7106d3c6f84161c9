package check_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/engine/check"
)

// fleet has a template that changes the pillar which its nodes share through a class.
func fleet(nodes int) afero.Fs {
	files := map[string]string{
		"classes/web.yml":  "applications: [web]\nparameters: {ports: [80]}",
		"formulas/web.sls": "{% do pillar.ports.append(443) %}\n/etc/web.json:\n  file.managed: [source: salt://web.j2, template: jinja]\n",
		"formulas/web.j2":  "{{ pillar.ports | tojson }}{{ ',' if pillar.ports != [80, 443] }}",
	}
	for i := range nodes {
		files[fmt.Sprintf("nodes/web%d.yml", i)] = "classes: [web]"
	}
	return afero.NewReadOnlyFs(model(files))
}

func TestNodesAreIsolated(t *testing.T) {
	var steps []int
	scope := check.Scope{Progress: func(done, _ int) { steps = append(steps, done) }}
	report, err := check.Validate(t.Context(), fleet(50), check.Options{Scope: scope})
	require.NoError(t, err)
	assert.Empty(t, report.Findings)
	assert.Len(t, report.Checked, 50)
	assert.Len(t, steps, 50)
	assert.IsIncreasing(t, steps)
}

func TestAProjectBelowABasePath(t *testing.T) {
	disk := afero.NewBasePathFs(afero.NewOsFs(), t.TempDir())
	require.NoError(t, disk.Mkdir("nodes", 0o755))
	require.NoError(t, afero.WriteFile(disk, "nodes/web1.yml", []byte("parameters: {port: 80}"), 0o644))
	var pillar struct{ Port int }
	require.NoError(t, check.LoadPillar(t.Context(), disk, check.Options{}, "web1", &pillar))
	assert.Equal(t, 80, pillar.Port)
}

func TestAnInterruptGivesNoReport(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := check.Validate(ctx, fleet(50), check.Options{Scope: check.Scope{Progress: func(int, int) { cancel() }}})
	assert.ErrorIs(t, err, context.Canceled)
}

func BenchmarkValidate(b *testing.B) {
	fsys := fleet(100)
	for b.Loop() {
		_, err := check.Validate(b.Context(), fsys, check.Options{})
		require.NoError(b, err)
	}
}
