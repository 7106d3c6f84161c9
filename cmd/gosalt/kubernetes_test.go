package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/nodetest"
)

// disk prints a digest of all that a run could write.
const disk = `find /etc /opt /usr /root /var/lib /var/cache -printf '%p %T@ %m %u\n' | sort | sha256sum`

// packaged is a version whose containerd is Debian's, and whose digests are not pinned.
const packaged = "_param:kubernetes_version=1.34.3"

func TestApplyKubernetesOnANode(t *testing.T) {
	node := nodetest.Boot(t, "containerd")
	prefix := "_param:kubernetes_download_prefix=" + node.ServeHandler(&mirror{}) + "/"
	apply := func(flags ...string) applied {
		result := node.Run(append([]string{"gosalt", "apply", "kubernetes.runtime", "--output", "json", "--set", prefix, "--set", packaged}, flags...)...)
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
	assert.Equal(t, []string{"crictl_checksum", "crictl_archive", "crictl_binary", "crictl_version"}, upgrade.with("changed"))
	assert.Equal(t, "v1.35.0", node.Shell("crictl"))
}

func TestOtherRuntimesOnANode(t *testing.T) {
	node := nodetest.Boot(t, "containerd", "docker.io")
	prefix := "_param:kubernetes_download_prefix=" + node.ServeHandler(&mirror{}) + "/"
	apply := func(runtime string) nodetest.Result {
		return node.Run("gosalt", "apply", "kubernetes.runtime", "--output", "json", "--set", prefix, "--set", packaged,
			"--set", "_param:kubernetes_container_runtime="+runtime, "--set", "_param:kubernetes_pause_image=localhost/pause:1",
			"--set", "kubernetes:images:app={source: 'localhost/app:1', tags: ['team/app:1']}")
	}

	require.Zero(t, apply("crio").Status)
	const client = "--address unix:///run/containerd/containerd.sock --namespace k8s.io "
	assert.Equal(t, client+"pull --quiet -- localhost/app:1\n"+client+"tag -- localhost/app:1 team/app:1\n"+client+"pull --quiet -- localhost/pause:1",
		node.Shell("cat /run/nerdctl.log"))

	// The mirror lacks cri-dockerd, which this Docker would be too old for.
	assert.Contains(t, apply("docker").Stdout, `"comment": "cri-dockerd needs Docker 23 or later`)
	assert.Equal(t, "systemd", node.Shell("docker info --format '{{.CgroupDriver}}'"))
	node.Shell("for image in app pause; do tar -c /etc/hostname | docker import - localhost/$image:1; done")
	assert.Equal(t, []string{"image_app_tag_1"}, parseApplied(t, apply("docker").Stdout).with("changed"))
	node.Shell("docker image inspect team/app:1")
	assert.Empty(t, parseApplied(t, apply("docker").Stdout).with("changed"))
}
