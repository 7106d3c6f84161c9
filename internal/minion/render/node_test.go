package render_test

import (
	"encoding/json"
	"maps"
	"testing"

	"gosalt/engine/project"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/require"

	"gosalt/engine/node"
	"gosalt/internal/diag"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/minion"
)

// files maps a path below the file root to its content.
type files = map[string]string

// newProject returns a minion in memory. The pillar is the text of an SLS.
func newProject(t testing.TB, tree files, pillar string, settings map[string]any) *project.Project {
	t.Helper()
	config := map[string]any{"file_client": "local"}
	maps.Copy(config, settings)
	text, err := json.Marshal(config)
	require.NoError(t, err)
	all := files{"/etc/salt/minion": string(text), "/srv/pillar/top.sls": "base: {'*': [data]}", "/srv/pillar/data.sls": pillar}
	for name, content := range tree {
		all["/srv/salt/"+name] = content
	}
	fsys := afero.NewMemMapFs()
	for name, content := range all {
		require.NoError(t, afero.WriteFile(fsys, name, []byte(content), 0o644))
	}
	project, err := project.OpenMinion(fsys, "/etc/salt", nil, project.Options{})
	require.NoError(t, err)
	return project
}

func newMachine(t testing.TB) *overlay.Overlay {
	t.Helper()
	profile, err := image.Builtin("debian")
	require.NoError(t, err)
	return overlay.New(image.New(profile), overlay.Options{})
}

// newNode returns a simulated Debian node of the project, with its pillar.
func newNode(t testing.TB, project *project.Project, id string) *node.Node {
	t.Helper()
	made := project.Node(t.Context(), id, newMachine(t), node.Options{})
	require.NoError(t, made.LoadPillar(t.Context(), nil))
	return made
}

// templateAt returns a file of the node's roots, to be rendered by the engine.
func templateAt(t testing.TB, env *minion.Env, path, engine string) minion.Template {
	t.Helper()
	file, err := env.Files.Find("base", path)
	require.NoError(t, err)
	template, err := minion.TemplateOf(file)
	require.NoError(t, err)
	template.Pipeline = engine
	return template
}

const smallPillar = "app:\n  port: 8080\n  hosts: [a, b]\n"

// renderMain renders main.jinja of the tree as the template of a file.
func renderMain(t testing.TB, tree files) (*diag.Source, error) {
	t.Helper()
	env := newNode(t, newProject(t, tree, smallPillar, nil), "web01").Env
	return env.Renderer.Text(t.Context(), env, templateAt(t, env, "main.jinja", "jinja"))
}
