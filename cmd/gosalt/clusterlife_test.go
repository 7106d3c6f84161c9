package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/nodetest"
)

const clusterClass = "classes/cluster/ha/init.yml"

// TestClusterLife takes one cluster through all orchestrations, since building it takes as long as any of them.
func TestClusterLife(t *testing.T) {
	c := newClusterLab(t, "ctl01", "ctl02", "ctl03", "wrk01")
	c.needRelease("1.33")
	c.needRelease("1.34")
	c.edit(clusterClass, "kubernetes_version: 1.36.4", "kubernetes_version: 1.33.4")
	c.prepare()
	for _, node := range c.nodes {
		node.Shell("apt-get install -qq iptables; iptables -P FORWARD DROP")
	}
	c.mustControl("apply", "--on", "*")
	c.nodes[0].Shell(storeValues + "; kubectl apply -f /srv/cluster/steady.yaml; kubectl rollout status deployment/steady")

	c.withoutDowntime(c.checkUpgrade)
	c.withoutDowntime(c.checkReplacement)
	c.withoutDowntime(c.checkRotation)
	assertEncrypted(t, c.nodes[0])
	c.checkRestore()

	c.downloads.isDown.Store(true)
	c.mustControl("apply", "--on", "*", "--exit-code")
}

func (c *clusterLab) needRelease(minor string) {
	if !isVisible(filepath.Join(c.downloads.bin, minor)) {
		c.t.Skipf("needs Kubernetes %s in the subdirectory of that name of GOSALT_K8S_BIN (see docs/kubernetes.md)", minor)
	}
}

func (c *clusterLab) node(name string) *nodetest.Node {
	return c.nodes[slices.IndexFunc(c.nodes, func(node *nodetest.Node) bool { return node.Name == name })]
}

// withoutDowntime allows for the write that is under way when the cluster's address moves, and for nothing longer.
func (c *clusterLab) withoutDowntime(work func()) {
	worker := c.node("wrk01")
	c.await(worker, "curl --fail --max-time 5 http://10.96.0.80/")
	probes := []string{"service", "write"}
	allowed := map[string]int{"write": 1}
	for _, probe := range probes {
		worker.Shell(fmt.Sprintf("systemd-run --unit %[1]s -p StandardOutput=truncate:/run/%[1]s.log sh /srv/cluster/probe %[1]s", probe))
	}
	work()
	for _, probe := range probes {
		summary := worker.Shell(fmt.Sprintf(`systemctl stop %[1]s; awk '
			$2 != 200 { failed++; if (++row > longest) longest = row; next }
			{ row = 0; if (last && $1 - last > gap) gap = $1 - last; last = $1 }
			END { print NR, failed + 0, longest + 0, gap }' /run/%[1]s.log`, probe))
		var sent, failed, inARow int
		var gap float64
		_, err := fmt.Sscan(summary, &sent, &failed, &inARow, &gap)
		require.NoError(c.t, err)
		c.reached(fmt.Sprintf("%s: %d of %d failed, at most %.1f s between two answers", probe, failed, sent, gap))
		failures := worker.Run("grep", "-v", " 200", "/run/"+probe+".log").Stdout
		assert.LessOrEqual(c.t, inARow, allowed[probe], failures)
		assert.Less(c.t, gap, 15.0, failures)
	}
}

func (c *clusterLab) checkUpgrade() {
	control := c.nodes[0]
	c.edit(clusterClass, "1.33.4", "1.35.0")
	assert.Contains(c.t, c.control("orchestrate", "kubernetes.upgrade"), "cannot go from 1.33.4 to 1.35.0")

	c.edit(clusterClass, "1.35.0", "1.34.3\n    kubernetes_etcd_version: 3.6.14\n    kubernetes_containerd_version: 2.3.4")
	assert.Contains(c.t, c.control("apply", "--on", "wrk01"), "upgrade the control plane first")
	assert.Contains(c.t, c.mustControl("orchestrate", "kubernetes.upgrade", "--test"), "drain wrk01")
	assert.NotContains(c.t, control.Shell("kubectl get nodes"), "v1.34")

	c.mustControl("orchestrate", "kubernetes.upgrade")
	assert.Regexp(c.t, `^(\w+ +Ready .* v1\.34\.3 .*containerd://2\.\S+\s*){4}$`, control.Shell("kubectl get nodes -o wide --no-headers"))
	for _, node := range c.nodes[:3] {
		assert.Contains(c.t, node.Shell("kubectl get --raw /version"), "v1.34.3")
		node.Shell("ls /var/backups/etcd/snapshot-*.db")
	}
}

func (c *clusterLab) checkReplacement() {
	control, leaving := c.nodes[0], c.node("ctl03")
	before := processes(control)
	c.mustControl("orchestrate", "kubernetes.remove", "--pillar", "{node: ctl03}")
	assert.Empty(c.t, leaving.Run("pgrep", "-l", "etcd|kube|keepalived|httpd|coredns").Stdout)
	assert.Contains(c.t, c.control("apply", "--on", "ctl03"), "this node was removed")
	require.NoError(c.t, os.Rename(filepath.Join(c.project, "nodes/ctl03.yml"), filepath.Join(c.project, "nodes/ctl04.yml")))
	c.lab.Testnode("down", "ctl03")
	c.nodes = slices.DeleteFunc(c.nodes, func(node *nodetest.Node) bool { return node == leaving })

	c.edit("nodes/ctl04.yml", "13", "14")
	coming := c.boot("ctl04", "14")
	c.mustControl("apply", "--on", "ctl04", "kubernetes.runtime")
	c.importImages(coming)
	c.mustControl("orchestrate", "kubernetes.add", "--pillar", "{node: ctl04}")

	assert.Equal(c.t, "ctl01 false\nctl02 false\nctl04 false", coming.Shell(etcdMembers))
	assert.Equal(c.t, "node/ctl01\nnode/ctl02\nnode/ctl04\nnode/wrk01", coming.Shell("kubectl get nodes -o name"))
	assert.Empty(c.t, restarted(control, before))
}

// etcdMembers prints the name of each, and whether it is a learner.
const etcdMembers = "kubernetes-etcd ctl member list | awk -F ', ' '{ print $3, $6 }' | sort"

// gosalt runs a command in the project, on this machine.
func (c *clusterLab) gosalt(arguments ...string) {
	var stderr strings.Builder
	require.Zero(c.t, run(c.t.Context(), slices.Concat([]string{"gosalt"}, arguments, []string{"-C", c.project}), io.Discard, &stderr), &stderr)
}

func (c *clusterLab) checkRotation() {
	control, worker := c.nodes[0], c.node("wrk01")
	control.Shell("cp -r /etc/kubernetes/pki /root/old; kubectl create token default >/root/old/token; kubernetes-kubeconfig ada >/root/old/ada")
	const token = "grep token: /etc/kubernetes/bootstrap.conf | awk '{ print $2 }'"
	oldToken := worker.Shell(token)
	folder := filepath.Join(c.project, "classes/cluster/ha")
	for _, file := range []string{"join.yml", "keys.yml"} {
		require.NoError(c.t, os.Remove(filepath.Join(folder, file)))
	}
	c.gosalt("secret", "cluster-keys", folder)
	assert.Contains(c.t, c.control("apply", "--on", "ctl01"), "run gosalt orchestrate kubernetes.rotate")

	c.mustControl("orchestrate", "kubernetes.rotate")
	const ask = "cd /root/old; curl -s -o /dev/null -w '%{http_code}' --cacert /etc/kubernetes/pki/ca.crt https://127.0.0.1:6443/api "
	assert.Equal(c.t, "401", control.Shell(ask+"--cert admin.crt --key admin.key"))
	assert.Equal(c.t, "401", control.Shell(ask+`--oauth2-bearer "$(cat token)"`))
	assert.Equal(c.t, "401", control.Shell(ask+"--oauth2-bearer "+oldToken))
	assert.Equal(c.t, "200", control.Shell(ask+"--oauth2-bearer "+worker.Shell(token)))
	assert.NotZero(c.t, control.Run("kubectl", "--kubeconfig", "/root/old/ada", "get", "pods").Status)
	const etcd = "curl -sf --cacert /etc/kubernetes/pki/etcd-ca.crt https://127.0.0.1:2379/version --cert etcd.crt --key etcd.key"
	control.Shell("cd /etc/kubernetes/pki; " + etcd)
	assert.NotZero(c.t, control.Run("sh", "-c", "cd /root/old; "+etcd).Status)

	// A pod that ran before the last phase has a token that works, and each kubelet is trusted.
	podToken := c.await(control, "kubectl exec deployment/steady -- cat /var/run/secrets/kubernetes.io/serviceaccount/token")
	assert.Equal(c.t, "200", control.Shell(ask+"--oauth2-bearer "+podToken))
	for _, node := range c.nodes {
		c.await(control, "kubectl get --raw /api/v1/nodes/"+node.Name+"/proxy/healthz")
	}
	assert.Equal(c.t, "hidden-value", control.Shell(readSecret))
	assert.Contains(c.t, control.Shell("kubernetes-etcd ctl get /registry/secrets/default/kept | grep -a k8s:enc | cut -d : -f 5"),
		control.Shell("jq -r '.resources[0].providers[0].secretbox.keys[0].name' /etc/kubernetes/encryption.json"))
}

func (c *clusterLab) checkRestore() {
	holder := c.node("ctl02")
	snapshot := holder.Shell("kubernetes-etcd snapshot")
	holder.Shell("kubectl create configmap later")
	for _, node := range c.nodes {
		if strings.HasPrefix(node.Name, "ctl") {
			node.Shell("systemctl stop etcd; rm -r /var/lib/etcd/*")
		}
	}
	c.mustControl("orchestrate", "kubernetes.restore", "--pillar", "{node: ctl02, snapshot: "+snapshot+"}")
	control := c.node("ctl04")
	assert.Equal(c.t, "ctl01 false\nctl02 false\nctl04 false", control.Shell(etcdMembers))
	assert.Equal(c.t, "hidden-value", control.Shell(readSecret))
	assert.Empty(c.t, control.Shell("kubectl get configmap later --ignore-not-found"))
	control.Shell("kubectl rollout restart deployment/steady; kubectl rollout status --timeout 5m deployment/steady")
	c.await(c.node("wrk01"), "curl --fail --max-time 5 http://10.96.0.80/")
}

// mirroredEtcd is what the mirror serves under every version. A takeover asks the program, so the model must agree.
const mirroredEtcd = "3.6.14"

// installFirstRelease puts that gosalt on the nodes, as /srv/first/gosalt, and returns its path here.
func (c *clusterLab) installFirstRelease() string {
	c.needRelease("1.34")
	source, folder := c.t.TempDir(), filepath.Join(c.t.TempDir(), "first")
	if exec.Command("git", "-C", nodetest.Root(), "archive", "--output", source+"/first.tar", "8b7f521").Run() != nil {
		c.t.Skip("needs git, and the commit 8b7f521")
	}
	build := exec.Command("sh", "-ec", `tar -xf first.tar; CGO_ENABLED=0 go build -o "$0/gosalt" ./cmd/gosalt`, folder)
	build.Dir = source
	output, err := build.CombinedOutput()
	require.NoError(c.t, err, "%s", output)
	for _, node := range c.nodes {
		node.Copy(folder, "/srv")
	}
	return filepath.Join(folder, "gosalt")
}

// applyFirstRelease builds the cluster with it, and starts pods.
func (c *clusterLab) applyFirstRelease(arguments ...string) {
	for _, node := range c.nodes {
		node.Copy(c.project, "/srv")
		result := node.Run(slices.Concat([]string{"/srv/first/gosalt", "apply"}, c.settings(), arguments)...)
		require.Zero(c.t, result.Status, result.Stdout+result.Stderr)
	}
	c.importImages(c.nodes...)
	c.nodes[0].Shell(storeValues)
	c.reached("the first release has built the cluster")
}

// assertTakenOver checks that apply keeps the versions, the containers and the data, and then needs no mirror.
func (c *clusterLab) assertTakenOver(apply func() []string) {
	const held = `kubectl get pods -o 'jsonpath={..containerID}'; kubectl get nodes -o 'jsonpath={..nodeInfo}'
		cd /etc/kubernetes/pki; sha256sum ca.crt *.key /usr/local/bin/kube-* /usr/local/bin/etcd; ` + readSecret
	before := c.nodes[0].Shell(held)
	apply()
	assert.Equal(c.t, before, c.nodes[0].Shell(held))
	c.reached("taken over")
	c.downloads.isDown.Store(true)
	assert.Empty(c.t, apply())
	c.downloads.isDown.Store(false)
}

func TestClusterOfTheFirstReleasesBuiltInModel(t *testing.T) {
	c := newClusterLab(t, "single")
	c.installFirstRelease()
	c.applyFirstRelease("kubernetes", "--set", "_param:kubernetes_etcd_version="+mirroredEtcd)
	c.deploy("single", "single")
	c.awaitService()
	c.assertTakenOver(func() []string { return c.applyOn(c.nodes, "kubernetes").with("changed") })
	c.awaitService()
	assert.Contains(t, tryApply(c, c.nodes[0], "--set", "_param:kubernetes_version=1.36.4"), "without 1.35 between them")
}

func TestClusterOfTheFirstReleasesProject(t *testing.T) {
	c := newClusterLab(t, "ctl01", "wrk01")
	fresh := c.project
	c.project = filepath.Join(t.TempDir(), "project")
	require.NoError(t, exec.Command(c.installFirstRelease(), "init", c.project).Run())
	renew := func(folders ...string) {
		for _, folder := range folders {
			require.NoError(t, os.RemoveAll(filepath.Join(c.project, folder)))
			require.NoError(t, os.CopyFS(filepath.Join(c.project, folder), os.DirFS(filepath.Join(fresh, folder))))
		}
	}
	renew("nodes")
	c.edit(clusterClass, "192.0.2.", "10.77.0.")
	c.edit(clusterClass, "  _param:\n", "  _param:\n    kubernetes_etcd_version: "+mirroredEtcd+"\n")
	c.applyFirstRelease("-C", "/srv/project")
	c.await(c.nodes[0], "kubectl apply -f /srv/cluster/steady.yaml; kubectl rollout status deployment/steady")

	renew("formulas/kubernetes", "classes/system/kubernetes")
	c.assertTakenOver(func() []string { return c.apply().with("changed") })

	// The new keys include one for Secrets, which this cluster has not encrypted so far.
	c.checkRotation()

	control := c.nodes[0]
	c.mustControl("orchestrate", "kubernetes.remove", "--pillar", "{node: wrk01}")
	assert.Equal(t, "node/ctl01", control.Shell("kubectl get nodes -o name"))
	control.Shell(`kubectl -n kube-system patch $(kubectl -n kube-system get secrets -o name) -p '{"stringData": {"expiration": "2020-01-01T00:00:00Z"}}'`)
	c.mustControl("orchestrate", "kubernetes.add", "--pillar", "{node: wrk01}")

	c.lab.Testnode("down", "wrk01")
	c.nodes = c.nodes[:1]
	assert.Contains(t, c.control("orchestrate", "kubernetes.remove", "--pillar", "{node: wrk01}"), "wrk01 does not answer")
	require.NoError(t, os.Remove(filepath.Join(c.project, "nodes/wrk01.yml")))
	assert.Contains(t, c.control("orchestrate", "kubernetes.remove", "--pillar", "{node: wrk10}"), "not found")
	c.mustControl("orchestrate", "kubernetes.remove", "--pillar", "{node: wrk01}")
	assert.Equal(t, "node/ctl01", control.Shell("kubectl get nodes -o name"))
}
