package main

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed role.sls
var roleSLS string

const (
	rolePackages = `man-db htop jq rsync tmux vim git cron rsyslog logrotate unattended-upgrades fail2ban postgresql redis-server
		memcached nginx haproxy`
	// A test node's own repository is tiny. This one, which serves no package, gives apt the whole index to read.
	wholeIndex = `/usr/lib/apt/apt-helper cat-file "$(ls -S /var/lib/apt/lists/*_Packages* | head -n 1)" >"$0/Packages"`
	// metering prints the CPU time of the whole node, with the services that the work starts.
	metering = `read -r _ before </sys/fs/cgroup/cpu.stat; DEBIAN_FRONTEND=noninteractive sh -ec "$0" || exit
		read -r _ after </sys/fs/cgroup/cpu.stat; printf '\n%d' $((after - before)) >&2`
	shared = "/srv/bench"
)

func (s *settings) roleWork() []work {
	const install, update = "one apt-get install", "apt-get update"
	packages := strings.Join(strings.Fields(rolePackages), " ")
	inCPU := func(peer string, lead float64) goal { return goal{peer: peer, lead: lead, inCPU: true} }
	return []work{{
		name:       "a role of 89 states, first run",
		contenders: s.role(true, true, contender{name: install, argv: []string{"apt-get update; apt-get install -y " + packages}}),
		goal:       goal{peer: "Salt", lead: 2.2, inCPU: true, floor: new(inCPU(install, 1/1.2))},
	}, {
		name: "that role, nothing to change", contenders: s.role(false, false), goal: inCPU("Salt", 50),
	}, {
		name:       "that role with a pkg.latest, nothing to change",
		contenders: s.role(false, true, contender{name: update, argv: []string{update}}), goal: inCPU(update, 1/1.1),
	}}
}

// role has each contender run its script on a test node of its own.
func (s *settings) role(fresh, latest bool, floors ...contender) func(string) ([]contender, error) {
	return func(dir string) ([]contender, error) {
		err := errors.Join(os.Chmod(filepath.Dir(dir), 0o755), writeFiles(dir, map[string]string{
			"minion": strings.Replace(minion(shared, "node1", shared+"/states"), shared+"/root", "/", 1), "states/role.sls": roleSLS,
		}), exec.Command("sh", "-ec", wholeIndex, dir).Run(), exec.Command("cp", s.gosalt, dir+"/gosalt").Run())
		apply := fmt.Sprintf(` --local -c %s --out json -l quiet --retcode-passthrough state.apply role pillar='{latest: %t}'`, shared, latest)
		all := []contender{{name: "gosalt", argv: []string{shared + "/gosalt call" + apply}}}
		if s.nodePeers != "" {
			all = append(all, contender{name: "Salt", argv: []string{s.nodePeers + "/bin/salt-call" + apply}})
		}
		all = append(all, floors...)
		for i := range all {
			all[i] = s.onRoleNode(dir, all[i], fresh)
		}
		return all, err
	}
}

func (s *settings) onRoleNode(dir string, c contender, fresh bool) contender {
	const node = "role"
	nodes := lab{ctx: s.ctx}
	var installed string
	booted := false
	c.argv = []string{testnode, "exec", node, "sh", "-c", metering, c.argv[0]}
	c.metered = true
	c.warmUp = !fresh
	c.reset = func() error {
		if booted && !fresh {
			return nil
		}
		if booted {
			nodes.run("down", node)
		}
		booted = true
		up := []string{"up", node, "--bind", dir + ":" + shared}
		if s.nodePeers != "" {
			up = append(up, "--bind", s.nodePeers+":"+s.nodePeers)
		}
		nodes.run(slices.Concat([]string{"packages", "openssl"}, strings.Fields(rolePackages), strings.Fields(s.nodePackages))...)
		nodes.run(up...)
		nodes.install(node, strings.Fields(s.nodePackages)...)
		nodes.run("exec", node, "sh", "-c", "echo 'deb [trusted=yes] copy:"+shared+" ./' >>/etc/apt/sources.list")
		return nodes.err
	}
	c.end = func() error {
		installed = nodes.run("exec", node, "dpkg-query", "--show")
		nodes.run("down", node)
		return nodes.err
	}
	c.result = func(string) (string, error) { return installed, nil }
	if !fresh {
		c.result = digestVerdicts
	}
	if !fresh && c.name != "gosalt" && c.name != "Salt" {
		c.result = nil
	}
	return c
}
