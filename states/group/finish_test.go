package group

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
)

func TestUsersFollowAGroupWhoseRenumberingWasKilled(t *testing.T) {
	profile, err := image.Builtin("debian")
	require.NoError(t, err)
	machine := overlay.New(image.New(profile), overlay.Options{})
	gidOfDaemon := func(begun note) int {
		require.NoError(t, finish(t.Context(), machine, "team", begun))
		daemon, _ := machine.User("daemon")
		return daemon.GID
	}
	assert.Equal(t, 1, gidOfDaemon(note{OldGID: new(1)}), "the group is gone")
	require.NoError(t, machine.AddGroup(t.Context(), host.NewGroup{Name: "team", GID: new(4000)}))
	assert.Equal(t, 1, gidOfDaemon(note{}), "no new number was meant")
	assert.Equal(t, 4000, gidOfDaemon(note{OldGID: new(1)}))
}
