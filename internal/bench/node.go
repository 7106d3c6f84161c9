package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// insideNode is the host name of the test node, the only machine on which the benchmark installs anything.
const insideNode = "gosalt-bench"

const containerdSLS = `containerd:
  pkg.installed: []
  service.running:
    - enable: true
    - watch: [file: /etc/containerd/config.toml]
/etc/containerd/config.toml:
  file.managed: [source: salt://config.toml, template: jinja, user: root, group: root, mode: 644, require: [pkg: containerd]]
extract_crictl:
  archive.extracted: [name: /tmp/crictl, source: salt://crictl.tar.gz, enforce_toplevel: false, options: xzf, archive_format: tar]
/usr/local/bin/crictl:
  file.managed: [source: /tmp/crictl/crictl, mode: 755, require: [archive: extract_crictl]]
/etc/crictl.yaml:
  file.managed: [mode: 644, contents: 'runtime-endpoint: unix:///run/containerd/containerd.sock']
`

// containerd is the work inside the test node. gosalt's own binary, of about crictl's size, stands in for it.
func (s *settings) containerd(dir string) ([]contender, error) {
	return s.saltLike(dir, func(home string) (contender, error) {
		err := writeFiles(home, map[string]string{
			"minion": minion(home, "node1", home+"/states"), "states/runtime.sls": containerdSLS,
			"states/config.toml": "version = 2\n[plugins.\"io.containerd.grpc.v1.cri\"]\n  sandbox_image = \"{{ grains.id }}/pause\"\n",
		})
		pack := exec.Command("tar", "-czf", home+"/states/crictl.tar.gz", "--transform=s/.*/crictl/", "-C", filepath.Dir(s.gosalt), filepath.Base(s.gosalt))
		return contender{warmUp: true, result: digestVerdicts}, errors.Join(err, pack.Run())
	}, "state.apply", "runtime")
}

// onNode boots a test node, runs this program inside it, and returns the rows that it prints.
func (s *settings) onNode() (rows string, err error) {
	testnode := func(arguments ...string) string {
		command := exec.Command("testdata/testnode/testnode", arguments...)
		command.Env, command.Stderr = append(os.Environ(), "TESTNODE_LAB=bench-"+strconv.Itoa(os.Getpid())), os.Stderr
		var printed []byte
		if err == nil || arguments[0] == "down" {
			var failure error
			printed, failure = command.Output()
			err = errors.Join(err, failure)
		}
		return string(printed)
	}
	defer testnode("down", "--all")
	self, err := os.Executable()
	packages, up, path := strings.Fields(s.nodePackages), []string{"up", insideNode}, "/usr/sbin:/usr/bin"
	if s.nodePeers != "" {
		up, path = append(up, "--bind", s.nodePeers+":"+s.nodePeers), s.nodePeers+"/bin:"+path
	}
	testnode(append([]string{"packages", "containerd"}, packages...)...)
	testnode(up...)
	testnode("copy", self, insideNode+":/root")
	testnode("copy", s.gosalt, insideNode+":/root")
	testnode(append([]string{"exec", insideNode, "sh", "-c", `apt-get update -qq && apt-get install -qqy containerd "$@" >/dev/null`, "sh"}, packages...)...)
	table := testnode("exec", insideNode, "env", "PATH="+path, "/root/"+filepath.Base(self),
		"-gosalt", "/root/"+filepath.Base(s.gosalt), "-budget", fmt.Sprint(s.budget))
	return strings.TrimPrefix(table, peerHeading+"\n"), err
}
