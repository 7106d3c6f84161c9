package connection

import (
	"errors"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/value"
)

func TestPlaceIsOneForThisMachine(t *testing.T) {
	for _, name := range []string{"", "LocalHost", "127.0.0.1", "/run/postgresql"} {
		assert.Empty(t, Place(name, "5432", "5432"), name)
		assert.Equal(t, "localhost:5433", Place(name, "5433", "5432"), name)
	}
	assert.Equal(t, "db1:5432", Place("db1", "", "5432"))
}

func TestPortIsChecked(t *testing.T) {
	for _, given := range []value.Value{value.Int(65536), value.Int(-1), value.Str("--help")} {
		assert.Error(t, new(Port).DecodeArg(given), given)
	}
}

func TestSimulationDoubtsAFailureOnlyAfterAnEffect(t *testing.T) {
	system, err := image.Builtin("debian")
	require.NoError(t, err)
	machine := overlay.New(image.New(system), overlay.Options{Preview: true})
	account := host.Thing{Kind: "role", Name: "ann"}
	denied := errors.New("denied")
	assert.ErrorIs(t, Down(machine, denied), host.ErrDeferred)
	assert.NotErrorIs(t, Refused(machine, account, denied), host.ErrDeferred)
	assert.ErrorIs(t, NoClient(machine, "db1", fs.ErrNotExist), fs.ErrNotExist)

	machine.Foresee(account, []byte("{}"))
	assert.ErrorIs(t, Refused(machine, account, denied), host.ErrDeferred)

	_, _ = machine.Run(t.Context(), host.Command{Argv: []string{"install"}})
	assert.ErrorIs(t, NoClient(machine, "localhost", fs.ErrNotExist), fs.ErrNotExist, "a fresh server")
	assert.NotErrorIs(t, NoClient(machine, "db1", fs.ErrNotExist), fs.ErrNotExist, "another machine's is not fresh")
}
