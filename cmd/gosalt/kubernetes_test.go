package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/nodetest"
)

// disk prints a digest of all that a run could write.
const disk = `find /etc /opt /usr /root /var/lib /var/cache -printf '%p %T@ %m %u\n' | sort | sha256sum`

func TestApplyKubernetesOnANode(t *testing.T) {
	node := nodetest.Boot(t, "containerd")
	prefix := "_param:kubernetes_download_prefix=" + node.ServeHandler(&mirror{}) + "/"
	apply := func(flags ...string) applied {
		result := node.Run(append([]string{"gosalt", "apply", "kubernetes.runtime", "--output", "json", "--set", prefix}, flags...)...)
		require.Zero(t, result.Status, result.Stdout+result.Stderr)
		return parseApplied(t, result.Stdout)
	}
	const starts = `journalctl --sync; journalctl -q -u containerd -g '^Started' | wc -l`

	fresh := node.Shell(disk)
	preview := apply("--test")
	assert.Len(t, preview.with("changed", "unknown"), len(preview.States))
	assert.Equal(t, fresh, node.Shell(disk), "the preview changed the node")

	apply()
	assert.Equal(t, "active", node.Shell("systemctl is-active containerd"))
	assert.Equal(t, "v1.34.0", node.Shell("crictl"))
	node.Shell("ctr version")

	node.Shell("journalctl --rotate; journalctl --vacuum-time=1us")
	assert.Empty(t, apply().with("changed"))
	assert.Equal(t, "0", node.Shell(starts))

	pause := []string{"--set", "_param:kubernetes_pause_image=mirror.example/pause:4"}
	assert.Equal(t, []string{"containerd_config", "containerd_service"}, apply(pause...).with("changed"))
	assert.Empty(t, apply(pause...).with("changed"))
	assert.Equal(t, "1", node.Shell(starts))
	assert.Contains(t, node.Shell("containerd config dump"), `sandbox_image = "mirror.example/pause:4"`)

	upgrade := apply(append(pause, "--set", "_param:kubernetes_crictl_version=v1.35.0")...)
	assert.Equal(t, []string{"crictl_archive", "crictl_binary"}, upgrade.with("changed"))
	assert.Equal(t, "v1.35.0", node.Shell("crictl"))
}
