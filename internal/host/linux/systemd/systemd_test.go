package systemd

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
)

// counting is a machine on which every unit runs, and which counts the questions.
type counting struct {
	host.Host
	queries, units int
}

func (*counting) Lstat(path host.Path) (host.Info, error) {
	if path == "/run/systemd/system" {
		return host.Info{Kind: host.Dir}, nil
	}
	return host.Info{}, fs.ErrNotExist
}

func (*counting) Generation() uint64 { return 0 }

func (*counting) ReadDir(host.Path) ([]host.Info, error) { return nil, nil }

func (c *counting) Probe(_ context.Context, command host.Command) (host.Result, error) {
	asked := len(command.Argv) - slices.Index(command.Argv, "--") - 1
	c.queries, c.units = c.queries+1, c.units+asked
	return host.Result{Stdout: strings.Repeat("LoadState=loaded\nActiveState=active\nUnitFileState=static\n\n", asked)}, nil
}

func TestQueriesGrowLinearly(t *testing.T) {
	const count = 1000
	for _, test := range []struct{ commandEvery, queries, units int }{
		{2 * count, 1, count},
		{count / 2, 10, 3 * count},
		{1, count, 6 * count},
	} {
		machine, commands := &counting{}, uint64(0)
		manager := New(machine, func() uint64 { return commands })
		for i := range count {
			manager.ExpectUnit(host.UnitNamed(fmt.Sprint("u", i)))
		}
		for i := range count {
			unit, err := manager.Unit(t.Context(), host.UnitNamed(fmt.Sprint("u", i)))
			require.NoError(t, err)
			require.Equal(t, host.Unit{Exists: true, Active: true, Boot: host.Static}, unit)
			if (i+1)%test.commandEvery == 0 {
				commands++
			}
		}
		assert.LessOrEqual(t, machine.queries, test.queries)
		assert.LessOrEqual(t, machine.units, test.units)
	}
}
