package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/nodetest"
)

func TestClusterOfOneNode(t *testing.T) {
	c := newClusterLab(t, "single")
	node := c.nodes[0]
	// Settings add up, as edits of a model would. The formula and model are the built-in ones.
	arguments := []string{"kubernetes"}
	apply := func(settings ...string) []string {
		for _, setting := range settings {
			arguments = append(arguments, "--set", setting)
		}
		return c.applyOn(c.nodes, arguments...).with("changed")
	}

	fresh := node.Shell(disk)
	assert.NotEmpty(t, c.applyOn(c.nodes, "kubernetes", "--test").with("changed"))
	assert.Equal(t, fresh, node.Shell(disk), "the preview changed the node")
	c.reached("previewed")
	checkPreflight(c, node)
	c.applyOn(c.nodes, "kubernetes.runtime")
	c.importImages(node)
	node.Shell("apt-get install -qq iptables; iptables -P FORWARD DROP")
	apply()
	c.reached("applied")
	c.deploy("single", "single")
	c.awaitService()
	c.reached("the Service answers")
	assert.Contains(t, node.Shell("kubectl get nodes -o wide"), "containerd://2.")
	c.downloads.isDown.Store(true)
	node.Shell("ip link add docker0 type bridge; ip address add 172.17.0.1/16 dev docker0; ip link set docker0 up")
	assert.Empty(t, apply())
	assert.Empty(t, c.applyOn(c.nodes, "kubernetes", "--test").with("changed"))
	c.downloads.isDown.Store(false)
	c.reached("applied again, without the mirror and with another interface")
	checkDeadNetwork(c, node)
	checkAccess(t, node)
	checkSnapshot(c, node)
	checkRenewal(c, node)
	assert.Empty(t, apply())
	assertClosed(t, node, "https://127.0.0.1:6443/version", "https://127.0.0.1:10250/pods")
	// Under TLS 1.3 the refusal comes after the handshake, so the reset may overtake the alert.
	assert.Regexp(t, "alert|reset by peer|Broken pipe", node.Run("sh", "-c", `cd /etc/kubernetes/pki
		curl -sS --cacert etcd-ca.crt --cert admin.crt --key admin.key https://127.0.0.1:2379/version`).Stderr, "etcd trusts the nodes' authority")

	before := processes(node)
	assert.Equal(t, []string{"kubectl_checksum", "kubectl_binary", "kubectl_version"}, apply("_param:kubectl_version=1.35.0"))
	assert.Empty(t, restarted(node, before))
	assert.Equal(t, []string{"kubelet_unit", "kubelet_service"}, apply("kubernetes:kubelet:flags:v=2"))
	assert.Equal(t, []string{"kubelet"}, restarted(node, before))
	c.reached("changed kubectl and a flag")

	checkAddons(t, node, c.mirror, apply)
	c.reached("add-ons came and went")

	// All certificates are now too close to their end.
	const expiry = "kubectl get --raw /readyz >/dev/null; openssl s_client -connect 127.0.0.1:6443 </dev/null 2>/dev/null | openssl x509 -noout -enddate"
	old := node.Shell(expiry)
	assert.Contains(t, apply("_param:kubernetes_certificate_days=900", "_param:kubernetes_certificate_renewal_days=800"), "etcd_certificate")
	assert.NotEqual(t, old, node.Shell(expiry))
	c.reached("renewed the certificates")

	c.lab.Testnode("reboot", node.Name)
	c.awaitService()
	assert.Empty(t, apply())
	c.reached("survived a reboot")
}

// tryApply runs the built-in formula, where it is meant to fail.
func tryApply(c *clusterLab, node *nodetest.Node, flags ...string) string {
	result := node.Run(slices.Concat([]string{"gosalt", "apply", "kubernetes"}, c.settings(), flags)...)
	assert.Equal(c.t, 1, result.Status)
	return result.Stdout + result.Stderr
}

func checkPreflight(c *clusterLab, node *nodetest.Node) {
	node.Shell("systemd-run --unit taken --socket-property ListenStream=6443 true; mkdir -p /var/lib/etcd/member")
	refusal := tryApply(c, node, "--set", "kubernetes:preflight:ignore=[swap]")
	assert.Contains(c.t, refusal, "port 6443, which kube-apiserver needs, is in use")
	assert.Contains(c.t, refusal, "/var/lib/etcd/member belongs to another cluster")
	node.Shell("test ! -e /usr/local/bin/kubectl; systemctl stop taken.socket; rm -r /var/lib/etcd")
}

func checkDeadNetwork(c *clusterLab, node *nodetest.Node) {
	node.Shell("iptables -I FORWARD -j DROP")
	assert.Contains(c.t, tryApply(c, node, "--set", "kubernetes:patience:attempts=1"), "cannot reach the Service at 10.96.0.10:53")
	node.Shell("iptables -D FORWARD -j DROP")
}

func checkAccess(t *testing.T, node *nodetest.Node) {
	const ada = "kubectl --kubeconfig /root/ada "
	node.Shell("kubernetes-kubeconfig ada >/root/ada; " + ada + "get pods")
	assert.NotContains(t, node.Shell(ada+"auth whoami"), "system:masters")
	assert.Contains(t, node.Run("sh", "-c", ada+"get secrets").Stderr, "Forbidden")
	node.Shell("kubernetes-kubeconfig ada cluster-admin 1 >/root/ada; " + ada + "get secrets")
	node.Shell("grep -q person:ada /var/log/kubernetes/audit.log; kubectl delete clusterrolebinding person:ada")
	assert.Contains(t, node.Run("sh", "-c", ada+"get pods").Stderr, "Forbidden")
}

func checkSnapshot(c *clusterLab, node *nodetest.Node) {
	node.Shell(storeValues + "; systemctl is-active kubernetes-backup.timer; systemctl start kubernetes-backup")
	assertEncrypted(c.t, node)
	node.Shell("kubectl delete secret kept; echo damaged >/root/damaged.db")
	assert.NotZero(c.t, node.Run("kubernetes-etcd", "restore", "/root/damaged.db").Status)
	node.Shell("kubectl get configmap kept; kubernetes-etcd restore $(ls /var/backups/etcd/* | tail -n 1)")
	assert.Equal(c.t, "hidden-value", c.await(node, readSecret))
	c.awaitService()
	c.reached("restored a snapshot")
}

func checkRenewal(c *clusterLab, node *nodetest.Node) {
	before := processes(node)
	node.Shell("systemctl is-active kubernetes-renew.timer; systemctl start kubernetes-renew; kubernetes-renew 400 700")
	for _, port := range []string{"2379", "6443", "10250"} {
		c.await(node, "openssl s_client -connect 127.0.0.1:"+port+" </dev/null | openssl x509 -checkend $((600 * 86400))")
	}
	c.awaitService()
	assert.Empty(c.t, restarted(node, before))
	c.reached("renewed the certificates without a run or a restart")
}

const (
	storeValues = "kubectl create secret generic kept --from-literal a=hidden-value; kubectl create configmap kept --from-literal a=open-value"
	readSecret  = "kubectl get secret kept -o 'go-template={{base64decode .data.a}}'"
)

// assertEncrypted looks for what storeValues has stored.
func assertEncrypted(t *testing.T, node *nodetest.Node) {
	assert.NotEmpty(t, node.Shell("grep -rl open-value /var/lib/etcd"))
	assert.Empty(t, node.Run("grep", "-rl", "hidden-value", "/var/lib/etcd", "/var/backups/etcd", "/var/log/kubernetes").Stdout)
}

func checkAddons(t *testing.T, node *nodetest.Node, mirror string, apply func(settings ...string) []string) {
	const deployments = "kubectl -n kube-system get deployments -o name"
	const extra, fetched = "kubernetes:control_plane:addons:extra:", "kubernetes:control_plane:addons:fetched:"
	assert.Equal(t, []string{"addon_dashboard", "addon_extra", "addon_fetched", "addons_applied"}, apply("_param:kubernetes_dashboard_enabled=true",
		fetched+"source="+mirror+"/addon.yaml", fetched+"hash="+mirror+"/addon.yaml.sha256",
		extra+"objects=[{apiVersion: v1, kind: Namespace, metadata: {name: team}}, {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: team}}]"))
	assert.Equal(t, "deployment.apps/coredns\ndeployment.apps/dashboard\ndeployment.apps/dns-autoscaler", node.Shell(deployments))
	node.Shell("kubectl -n team get configmap a; kubectl get widget one")
	node.Shell("kubectl apply --server-side --field-manager gosalt --dry-run=server --validate=strict --warnings-as-errors -f /etc/kubernetes/addons")

	apply("_param:kubernetes_dashboard_image=localhost/busybox:1", extra+"objects=[{apiVersion: v1, kind: Namespace, metadata: {name: team}}]")
	assert.Contains(t, node.Shell("kubectl -n kube-system get deployment dashboard -o wide"), "localhost/busybox:1")
	assert.Empty(t, node.Shell("kubectl -n team get configmap a --ignore-not-found"))

	apply("_param:kubernetes_dashboard_enabled=false", "_param:kubernetes_dns_autoscaler_enabled=false", extra+"enabled=false", fetched+"enabled=false")
	assert.Equal(t, "deployment.apps/coredns", node.Shell(deployments))
	assert.Empty(t, node.Shell("kubectl get clusterrole/dns-autoscaler crd/widgets.lab.example --ignore-not-found"))
}

func TestClusterWithWorkers(t *testing.T) {
	c := newClusterLab(t, "ctl01", "wrk01", "wrk02")
	control, worker := c.nodes[0], c.nodes[1]
	assert.NotEmpty(t, c.apply("--test").with("changed"))
	c.reached("previewed")
	c.prepare()
	c.apply()
	c.reached("applied")
	c.deploy("wrk01", "wrk02")
	c.awaitService()
	c.reached("the Service answers")
	assert.Empty(t, c.apply().with("changed"))
	c.reached("applied again")
	assertClosed(t, worker, "https://10.77.0.10:6443/version", "https://"+worker.Address+":10250/pods")
	assert.Equal(t, "ca.crt", worker.Shell("ls /etc/kubernetes/pki"))

	// The token admits neither a node that has joined nor one that the model lacks, and a node gets no other's address.
	worker.Shell(`request() {
			pem=$(openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout /dev/null -subj /O=system:nodes/CN=system:node:$3 $6 | base64 -w0)
			printf '{"apiVersion": "certificates.k8s.io/v1", "kind": "CertificateSigningRequest", "metadata": {"name": "%s"},
				"spec": {"request": "%s", "signerName": "kubernetes.io/%s", "usages": ["digital signature", "%s auth"]}}' $1 $pem $4 $5 |
				kubectl --kubeconfig /etc/kubernetes/$2.conf create --validate=false -f -
		}
		request joined bootstrap wrk02 kube-apiserver-client-kubelet client
		request unknown bootstrap wrk09 kube-apiserver-client-kubelet client
		request address kubelet wrk01 kubelet-serving server '-addext subjectAltName=DNS:wrk01,IP:10.77.0.10'`)
	for _, request := range []string{"joined", "unknown", "address"} {
		c.await(control, "journalctl -u kubelet-approver -g 'not approving "+request+" '")
		assert.Empty(t, control.Shell("kubectl get csr "+request+" -o jsonpath={.status.conditions}"))
	}

	for _, node := range c.nodes {
		c.lab.Testnode("reboot", node.Name)
	}
	c.awaitService()
	assert.Empty(t, c.apply().with("changed"))
	c.reached("survived a reboot of every node")
}

func TestClusterSurvivesTheLossOfAControlPlaneNode(t *testing.T) {
	c := newClusterLab(t, "ctl01", "ctl02", "ctl03", "wrk01")
	c.prepare()
	c.apply()
	c.reached("applied")
	c.await(c.nodes[0], "kubectl wait --for condition=Ready node/ctl01 node/ctl02 node/ctl03 node/wrk01")
	assert.Empty(t, c.apply().with("changed"))
	c.reached("applied again")

	var holders, others []*nodetest.Node
	for _, node := range c.nodes {
		if strings.Contains(node.Shell("ip address"), "10.77.0.10/") {
			holders = append(holders, node)
		} else {
			others = append(others, node)
		}
	}
	require.Len(t, holders, 1)
	link := "host" + strings.TrimPrefix(holders[0].Address, "10.77.0.")
	c.lab.Testnode("hub", "ip", "link", "set", link, "down")
	c.reached("cut off " + holders[0].Name + ", which had the cluster's address")
	c.await(others[0], "kubectl --server https://10.77.0.10:6443 --request-timeout 5s create configmap written-$$")
	c.reached("the address takes writes again")

	// New pods need the scheduler, the controller manager, and a worker that has found the new API server.
	all := c.nodes
	c.nodes = others
	c.await(others[0], "kubectl cordon "+holders[0].Name+"; kubectl -n kube-system delete pod -l k8s-app=kube-dns --wait=false")
	c.deploy("wrk01", "wrk01")
	c.awaitService()
	c.reached("a new Service answers")

	c.lab.Testnode("hub", "ip", "link", "set", link, "up")
	c.nodes = all
	c.await(holders[0], "kubectl --request-timeout 5s get deployment web")
	c.awaitService()
	c.reached("the node is back")
}

func TestClusterGrowsOnlyByAdmission(t *testing.T) {
	c := newClusterLab(t, "ctl01", "ctl02")
	first, second := c.nodes[0], c.nodes[1]
	c.prepare()
	first.Shell("rm /srv/project/nodes/ctl02.yml")
	c.applyOn(c.nodes[:1], "-C", "/srv/project")
	first.Shell("kubectl create configmap kept")

	assert.Contains(t, c.control("apply", "--on", "ctl02", "kubernetes.control_plane.etcd"), "the etcd at https://10.77.0.11:2380 runs without this node")
	c.mustControl("orchestrate", "kubernetes.add", "--pillar", "{node: ctl02}")
	second.Shell("kubectl get configmap kept")

	// Of two members, neither is a majority alone.
	c.mustControl("orchestrate", "kubernetes.remove", "--pillar", "{node: ctl01}")
	second.Shell("kubectl delete configmap kept")
	assert.Contains(t, c.control("orchestrate", "kubernetes.remove", "--pillar", "{node: ctl02}"), "no majority")
}

// assertClosed checks that servers prove who they are, and refuse a client that does not.
func assertClosed(t *testing.T, node *nodetest.Node, urls ...string) {
	for _, url := range urls {
		assert.Equal(t, "401", node.Shell("curl -sS -o /dev/null -w '%{http_code}' --cacert /etc/kubernetes/pki/ca.crt "+url), url)
	}
}

// processes maps each service of a single node to the ID of its current run.
func processes(node *nodetest.Node) map[string]string {
	runs := map[string]string{}
	for unit := range strings.FieldsSeq("containerd etcd kube-apiserver kube-controller-manager kube-scheduler kubelet kube-proxy pod-routes") {
		runs[unit] = node.Shell("systemctl show --value -p InvocationID " + unit)
	}
	return runs
}

func restarted(node *nodetest.Node, before map[string]string) (units []string) {
	for unit, run := range processes(node) {
		if run != before[unit] {
			units = append(units, unit)
		}
	}
	return units
}
