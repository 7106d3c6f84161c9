package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// insideNode is the host name of the test node, the only machine on which the benchmark installs anything.
const insideNode = "gosalt-bench"

const containerdWork = "containerd and crictl, nothing to change"

const containerdSLS = `containerd:
  pkg.installed: []
  service.running:
    - enable: true
    - watch: [file: /etc/containerd/config.toml]
/etc/containerd/config.toml:
  file.managed: [source: salt://config.toml, template: jinja, user: root, group: root, mode: 644, require: [pkg: containerd]]
extract_crictl:
  archive.extracted:
    [name: /tmp/crictl, source: salt://crictl.tar.gz, source_hash: sha256=%.64s, enforce_toplevel: false, options: xzf, archive_format: tar, keep: true]
/usr/local/bin/crictl:
  file.managed: [source: /tmp/crictl/crictl, mode: 755, require: [archive: extract_crictl]]
/etc/crictl.yaml:
  file.managed: [mode: 644, contents: 'runtime-endpoint: unix:///run/containerd/containerd.sock']
`

// nodeWork is what runs inside the test node.
func (s *settings) nodeWork() []work {
	return append([]work{{containerdWork, s.containerd, goal{peer: "Salt", lead: 50}}}, s.familyWork()...)
}

// packagesFor returns what the chosen work inside the node needs: nothing, if there is none.
func (s *settings) packagesFor(only *regexp.Regexp) (packages []string) {
	if only.MatchString(containerdWork) {
		packages = []string{"containerd"}
	}
	for _, f := range families() {
		fresh, quiet := f.names(s.familySize)
		if only.MatchString(fresh) || only.MatchString(quiet) {
			packages = append(packages, strings.Fields(f.packages)...)
		}
	}
	return packages
}

// containerd is the work inside the test node. gosalt's own binary, of about crictl's size, stands in for it.
func (s *settings) containerd(dir string) ([]contender, error) {
	return s.saltLike(dir, func(home string) (contender, error) {
		const pack = `mkdir -p "$1" && tar -cz --transform='s/.*/crictl/' -P "$2" | tee "$1/crictl.tar.gz" | sha256sum`
		digest, err := exec.Command("sh", "-c", pack, "sh", home+"/states", s.gosalt).Output()
		return contender{warmUp: true, result: digestVerdicts}, errors.Join(err, writeFiles(home, map[string]string{
			"minion":             minion(home, "node1", home+"/states"),
			"states/runtime.sls": fmt.Sprintf(containerdSLS, digest),
			"states/config.toml": "version = 2\n[plugins.\"io.containerd.grpc.v1.cri\"]\n  sandbox_image = \"{{ grains.id }}/pause\"\n",
		}))
	}, "state.apply", "runtime")
}

// onNode boots a test node, runs this program inside it, and returns the rows that it prints.
func (s *settings) onNode(packages []string) (rows string, err error) {
	self, err := os.Executable()
	nodes := lab{s.ctx, err}
	packages = append(packages, strings.Fields(s.nodePackages)...)
	up := []string{"up", insideNode}
	path := "/usr/sbin:/usr/bin"
	if s.nodePeers != "" {
		up = append(up, "--bind", s.nodePeers+":"+s.nodePeers)
		path = s.nodePeers + "/bin:" + path
	}
	nodes.run(append([]string{"packages"}, packages...)...)
	nodes.run(up...)
	nodes.run("copy", self, insideNode+":/root")
	nodes.run("copy", s.gosalt, insideNode+":/root")
	nodes.install(insideNode, packages...)
	table := nodes.run("exec", insideNode, "env", "PATH="+path, "/root/"+filepath.Base(self),
		"-gosalt", "/root/"+filepath.Base(s.gosalt), "-budget", fmt.Sprint(s.budget), "-only", s.only, "-family-size", fmt.Sprint(s.familySize))
	nodes.run("down", insideNode)
	return strings.TrimPrefix(table, peerHeading+"\n"), nodes.err
}
