package linux

import (
	"fmt"
	"io/fs"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
)

func TestCommandsEndAndKeepTheirSettingsToThemselves(t *testing.T) {
	h := New(Options{})
	result, err := h.Run(t.Context(), host.Command{
		Argv:  []string{"sh", "-c", `umask; cat; echo "$A" >&2; exit 3`},
		Umask: new(host.Mode(0o057)), Stdin: "in\n", Env: []string{"A=b"}, MergeStderr: true,
	})
	require.NoError(t, err)
	assert.Equal(t, host.Result{PID: result.PID, Status: 3, Stdout: "0057\nin\nb\n"}, result)

	_, err = h.Run(t.Context(), host.Command{Argv: []string{"sh", "-c", "trap '' TERM; sleep 600"}, Timeout: 50 * time.Millisecond})
	require.ErrorIs(t, err, host.ErrTimeout)

	result, err = h.Run(t.Context(), host.Command{Argv: []string{"sh", "-c", "sleep 600 & printf $!"}})
	require.NoError(t, err)
	daemon, err := strconv.Atoi(result.Stdout)
	require.NoError(t, err)
	assert.NoError(t, syscall.Kill(daemon, syscall.SIGKILL), "the daemon should outlive the command")
}

func TestACommandRunsAsItsUserAlone(t *testing.T) {
	h := New(Options{})
	nobody, err := h.User("nobody")
	if self, _ := h.Self(); self != 0 || err != nil {
		t.Skip("needs root, and the user nobody")
	}
	result, err := h.Run(t.Context(), host.Command{Argv: []string{"sh", "-c", `echo $(id -u) $(id -ru) $(id -G) $USER $HOME`}, User: "nobody", Dir: "/"})
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprintln(nobody.UID, nobody.UID, nobody.GID, "nobody", nobody.Home), result.Stdout)

	_, err = h.Run(t.Context(), host.Command{Argv: []string{"true"}, User: "no such user"})
	assert.ErrorIs(t, err, fs.ErrNotExist, "an unknown user must not mean root")
}
