package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"gosalt/formulas"
	"gosalt/internal/dev/nodetest"
)

// clusterLab is test nodes, and a mirror of all that the shipped formula downloads.
type clusterLab struct {
	t     *testing.T
	lab   *nodetest.Lab
	nodes []*nodetest.Node
	// mirror is its URL, and project is the folder of a new project that has just these nodes.
	mirror, project string
	downloads       *mirror
	started         time.Time
}

// newClusterLab boots nodes of the shipped model. The first is to run kubectl.
func newClusterLab(t *testing.T, names ...string) *clusterLab {
	nodetest.Require(t)
	bin := os.Getenv("GOSALT_K8S_BIN")
	if bin == "" {
		t.Skip("needs Kubernetes, etcd and CoreDNS: set GOSALT_K8S_BIN to their directory (see docs/kubernetes.md)")
	}
	c := &clusterLab{t: t, downloads: &mirror{bin: bin}, started: time.Now(), project: filepath.Join(t.TempDir(), "project")}
	c.lab = nodetest.NewLab(t, "busybox-static", "conntrack", "containerd", "containernetworking-plugins", "iptables", "jq", "keepalived", "runc")
	hosts := map[string]string{"ctl01": "11", "ctl02": "12", "ctl03": "13", "wrk01": "21", "wrk02": "22", "single": "31"}
	for _, name := range names {
		c.boot(name, hosts[name])
		delete(hosts, name)
	}
	c.mirror = c.lab.ServeHandler(c.downloads)
	require.NoError(t, formulas.WriteProject(c.project))
	for name := range hosts {
		require.NoError(t, os.Remove(filepath.Join(c.project, "nodes", name+".yml")))
	}
	for _, name := range names {
		c.edit("nodes/"+name+".yml", "192.0.2.", "10.77.0.")
	}
	c.edit("classes/cluster/ha/init.yml", "192.0.2.", "10.77.0.")
	t.Cleanup(c.showLogs)
	return c
}

func (c *clusterLab) boot(name, host string) *nodetest.Node {
	node := c.lab.Up(name, "--host", host, "--bind", c.downloads.bin+":/mnt/bin")
	node.Copy(filepath.Join(nodetest.Root(), "testdata/cluster"), "/srv")
	node.InstallGosalt()
	node.WriteFile("/etc/resolv.conf", "nameserver 10.77.0.1\n") // CoreDNS wants one, and asks it nothing
	c.nodes = append(c.nodes, node)
	return node
}

// importImages needs the runtime, and comes before the rest: a run waits for pods.
func (c *clusterLab) importImages(nodes ...*nodetest.Node) {
	for _, node := range nodes {
		node.Shell("sh /srv/cluster/import-images " + c.registry())
	}
}

// prepare gives each node of the project its runtime and its images.
func (c *clusterLab) prepare() {
	c.t.Helper()
	c.apply("kubernetes.runtime")
	c.importImages(c.nodes...)
}

// control runs a command of the controller's, and returns both streams with the exit status as their last line.
func (c *clusterLab) control(command string, arguments ...string) string {
	c.t.Helper()
	settings := append(c.settings(), "--silence-limit", "3m")
	settings[slices.Index(settings, "--pillar-file")+1] = filepath.Join(nodetest.Root(), "testdata/cluster/pillar.yml")
	return controller{c.lab, nodetest.Build(c.t), c.project}.run(c.t, command, append(settings, arguments...)...)
}

// mustControl is control for a command that has to succeed.
func (c *clusterLab) mustControl(command string, arguments ...string) string {
	c.t.Helper()
	printed := c.control(command, arguments...)
	require.True(c.t, strings.HasSuffix(printed, "status 0"), printed)
	require.NotContains(c.t, printed, "PRIVATE KEY")
	c.reached(command + " " + strings.Join(arguments, " "))
	return printed
}

func (c *clusterLab) edit(file, old, replacement string) {
	text, err := os.ReadFile(filepath.Join(c.project, file))
	require.NoError(c.t, err)
	writeTree(c.t, c.project, map[string]string{file: strings.ReplaceAll(string(text), old, replacement)})
}

func (c *clusterLab) showLogs() {
	if c.t.Failed() {
		for _, node := range c.nodes {
			c.t.Log(node.Name, node.Run("journalctl", "--lines", "40").Stdout)
		}
	}
}

// reached logs a step with the time so far.
func (c *clusterLab) reached(step string) {
	c.t.Helper()
	c.t.Logf("%4.0f s: %s", time.Since(c.started).Seconds(), step)
}

// registry is where images seem to come from. The mirror has none.
func (c *clusterLab) registry() string { return strings.TrimPrefix(c.mirror, "http://") }

// settings are the flags that fit the model to the lab.
func (c *clusterLab) settings() []string {
	return []string{
		"--pillar-file", "/srv/cluster/pillar.yml",
		"--set", "_param:kubernetes_download_prefix=" + c.mirror + "/",
		"--set", "_param:kubernetes_image_registry=" + c.registry(),
		"--set", "_param:kubernetes_dashboard_registry=" + c.registry(),
	}
}

// applyOn runs gosalt apply on some nodes at once, and returns all their states.
func (c *clusterLab) applyOn(nodes []*nodetest.Node, arguments ...string) (all applied) {
	c.t.Helper()
	results := make([]nodetest.Result, len(nodes))
	var running sync.WaitGroup
	for i, node := range nodes {
		running.Go(func() {
			results[i] = node.Run(append(append([]string{"gosalt", "apply", "--output", "json"}, c.settings()...), arguments...)...)
		})
	}
	running.Wait()
	for _, result := range results {
		require.Zero(c.t, result.Status, result.Stdout+result.Stderr)
		require.NotContains(c.t, result.Stdout+result.Stderr, "PRIVATE KEY")
		all.States = append(all.States, parseApplied(c.t, result.Stdout).States...)
	}
	return all
}

// apply applies the project: first on the control plane, then on the workers.
func (c *clusterLab) apply(flags ...string) (all applied) {
	c.t.Helper()
	for _, role := range []string{"ctl", "wrk"} {
		var stage []*nodetest.Node
		for _, node := range c.nodes {
			if strings.HasPrefix(node.Name, role) {
				node.Copy(c.project, "/srv")
				stage = append(stage, node)
			}
		}
		all.States = append(all.States, c.applyOn(stage, append([]string{"-C", "/srv/project"}, flags...)...).States...)
	}
	return all
}

// await repeats a script on a node until it succeeds, and returns its output.
func (c *clusterLab) await(node *nodetest.Node, script string) string {
	c.t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); ; time.Sleep(2 * time.Second) {
		result := node.Run("sh", "-ec", script)
		if result.Status == 0 {
			return strings.TrimSpace(result.Stdout)
		}
		require.True(c.t, time.Now().Before(deadline), "%s\n%s%s", script, result.Stdout, result.Stderr)
	}
}

// deploy starts a Service on one node and its client on another.
func (c *clusterLab) deploy(web, client string) {
	c.t.Helper()
	c.await(c.nodes[0], "kubectl label node "+web+" web=here; kubectl label node "+client+" client=here; kubectl apply -f /srv/cluster/workload.yaml")
}

// awaitService waits until all nodes are Ready, and the client gets its page by DNS name.
func (c *clusterLab) awaitService() {
	c.t.Helper()
	for _, node := range c.nodes {
		c.await(c.nodes[0], "kubectl wait --for condition=Ready node/"+node.Name)
	}
	require.Equal(c.t, "hello", c.await(c.nodes[0], "kubectl exec client -- timeout 5 wget -qO- http://web.default.svc.cluster.local"))
}
