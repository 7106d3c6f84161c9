package kmod

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
)

func TestUndoTouchesOnlyItsOwnModule(t *testing.T) {
	before := []string{"bridge"}
	assert.Equal(t, host.Running(tool.Command("rmmod", "--", "br_netfilter")), reversalOf("br_netfilter", before).Back)
	assert.Equal(t, host.Running(tool.Command("modprobe", "--", "bridge")), reversalOf("bridge", before).Back)
}
