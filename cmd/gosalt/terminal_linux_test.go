package main

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestAnInterruptEndsThePromptAndRestoresTheEcho(t *testing.T) {
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip("no pseudo-terminal:", err)
	}
	defer terminal.Close()
	descriptor := int(terminal.Fd())
	echoes := func() bool {
		settings, err := unix.IoctlGetTermios(descriptor, unix.TCGETS)
		return err == nil && settings.Lflag&unix.ECHO != 0
	}
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		defer interrupt()
		assert.Eventually(t, func() bool { return !echoes() }, 10*time.Second, time.Millisecond)
	}()
	_, err = readPassword(ctx, terminal)
	require.ErrorContains(t, err, "interrupted")
	assert.True(t, echoes())
}
