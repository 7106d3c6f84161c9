package record_test

import (
	"context"
	"testing"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/engine"
	"gosalt/engine/project"
	"gosalt/engine/sim"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
	"gosalt/states"
)

// database rests on a role, of which a fresh installation has one.
type database struct {
	Name  string `salt:"name"`
	Owner string `salt:"owner"`
}

func (d database) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	roles := record.Kind[struct{}]{
		Name:  "role",
		List:  func(context.Context, *minion.Env) (map[string]struct{}, error) { return nil, host.ErrDeferred },
		Stock: map[string]struct{}{"postgres": {}},
	}
	if _, err := roles.Need(ctx, env.Env, d.Owner); err != nil {
		return states.Plan{}, err
	}
	return states.Unchanged("The database has its owner"), nil
}

type library struct{ engine.Library }

func (l library) State(name string) (states.Definition, error) {
	if name == "database.present" {
		return states.Define[database](name, "Needs a role."), nil
	}
	return l.Library.State(name)
}

// lastResult applies an SLS offline.
func lastResult(t *testing.T, sls string) *engine.Result {
	t.Helper()
	fsys := afero.NewMemMapFs()
	require.NoError(t, afero.WriteFile(fsys, "/etc/salt/minion", nil, 0o644))
	require.NoError(t, afero.WriteFile(fsys, "/srv/salt/main.sls", []byte(sls), 0o644))
	opened, err := project.OpenMinion(fsys, "/etc/salt", nil, project.Options{})
	require.NoError(t, err)
	node, err := sim.Start(t.Context(), opened, sim.Subject{SLS: []string{"main"}})
	require.NoError(t, err)
	require.NoError(t, node.Compile(t.Context()))
	node.Job = engine.Prepare(t.Context(), node.Env, node.Program, node.Program.Chunks, library{opened.States})
	results := node.Apply(t.Context(), nil).Results
	require.NotEmpty(t, results)
	return results[len(results)-1]
}

func TestNeed(t *testing.T) {
	const misspelt = "db: {database.present: [owner: postgers]}\n"
	t.Run("a record that is there", func(t *testing.T) {
		assert.Equal(t, engine.Succeeded, lastResult(t, "db: {database.present: [owner: postgres]}").Status)
	})
	t.Run("a missing one gets a suggestion", func(t *testing.T) {
		result := lastResult(t, misspelt)
		assert.Equal(t, engine.Failed, result.Status)
		assert.ErrorContains(t, result.Err, "the role postgers does not exist")
		assert.ErrorContains(t, result.Err, "did you mean postgres?")
	})
	t.Run("a package does not excuse it", func(t *testing.T) {
		result := lastResult(t, "postgresql: pkg.installed\n"+misspelt)
		assert.Equal(t, engine.Failed, result.Status)
		assert.ErrorContains(t, result.Err, "the role postgers does not exist")
	})
	t.Run("a command does", func(t *testing.T) {
		result := lastResult(t, "make: {cmd.run: [name: createuser postgers]}\n"+misspelt)
		assert.Equal(t, engine.Pending, result.Status)
		assert.Equal(t, "known after make has run", result.Caveat)
	})
}
