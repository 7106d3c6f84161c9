package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

const fleetNodes, filesEach = 20, 100

// bareSSH names the floor of a fleet's run, which is no peer.
const bareSSH = "`ssh true` to all"

const playbook = `- hosts: all
  gather_facts: false
  vars: {port: 8000}
  tasks:
    - template: {src: site.conf.j2, dest: "/etc/site/{{ item }}.conf", mode: "0644"}
      loop: "{{ range(%d) | list }}"
`

// Ansible keeps its own defaults for ssh, which share one connection among a node's tasks.
const ansibleSettings = `[defaults]
forks = %[1]d
interpreter_python = /usr/bin/python3
local_tmp = %[2]s/ansible
timeout = 120
[ssh_connection]
pipelining = true
control_path_dir = %[2]s/ansible
ssh_common_args = -F %[3]s
`

// siteFiles returns a project whose nodes each have templated files in the folder that parameters name.
func siteFiles(nodes int, parameters string) (files map[string]string, names []string) {
	files = map[string]string{
		"classes/common.yml":      "applications: [site]\nparameters:\n  port: 8000\n" + parameters,
		"formulas/site/site.conf": "node {{ grains.id }}\nlisten {{ pillar.port + number }}\n",
		"formulas/site/init.sls": fmt.Sprintf(`{%% for number in range(%d) %%}
{{ pillar.folder }}/{{ number }}.conf:
  file.managed: [{source: salt://site/site.conf}, {template: jinja}, {context: {number: {{ number }} }}, {mode: 644}, {makedirs: true}]
{%% endfor %%}
`, filesEach),
	}
	for i := range nodes {
		name := fmt.Sprintf("n%04d", i+1)
		files["nodes/"+name+".yml"], names = "classes: [common]\n", append(names, name)
	}
	return files, names
}

// fleet boots the nodes. Ansible runs on the files that gosalt wrote, so finding nothing to change shows
// that the work is the same.
func (s *settings) fleet(dir string) ([]contender, error) {
	files, names := siteFiles(fleetNodes, "  folder: /etc/site\n")
	nodes := lab{ctx: s.ctx}
	nodes.run("packages", "python3")
	for _, name := range names {
		nodes.run("up", name)
		nodes.install(name, "python3")
	}
	config := strings.TrimSpace(nodes.run("ssh-config"))
	files["playbook.yml"], files["site.conf.j2"] = fmt.Sprintf(playbook, filesEach), "node {{ inventory_hostname }}\nlisten {{ port + item }}\n"
	files["ansible.cfg"] = fmt.Sprintf(ansibleSettings, fleetNodes, dir, config)
	onHub := func(argv ...string) []string { return append([]string{testnode, "hub"}, argv...) }
	apply := onHub(s.gosalt, "apply", "-C", dir, "--ssh-config", config, "--on", "*", "--parallel", fmt.Sprint(fleetNodes))
	written := writeFiles(dir, files)
	nodes.run(apply[1:]...)
	// gosalt gives each ssh a session, which on a busy machine also gives it a share of the processor.
	const bare = `for node; do setsid -w ssh -F "$0" "$node" true & all="$all $!"; done; for one in $all; do wait $one; done`
	return []contender{
		{name: "gosalt", argv: append(apply, "--exit-code"), remote: true},
		{name: bareSSH, argv: append(onHub("sh", "-ec", bare, config), names...), remote: true},
		{
			name: "Ansible", program: "ansible-playbook", env: []string{"ANSIBLE_CONFIG=" + dir + "/ansible.cfg"}, remote: true,
			argv: onHub("ansible-playbook", "-i", strings.Join(names, ",")+",", dir+"/playbook.yml"), result: ansibleChangedNothing,
		},
	}, errors.Join(written, nodes.err)
}

func ansibleChangedNothing(stdout string) (string, error) {
	printed, err := os.ReadFile(stdout)
	if count := strings.Count(string(printed), "ok: ["); err == nil && count != fleetNodes*filesEach {
		err = fmt.Errorf("only %d of the files that gosalt wrote are as Ansible would write them", count)
	}
	return "", err
}

// standIn takes the place of ssh, and runs the remote command, its last argument, on this machine.
const standIn = "#!/bin/sh\nfor command; do :; done\nexec sh -c \"$command\"\n"

// layStandIns gives every node a real gosalt, which works below a folder of its own, and 2,000 pillar keys.
func layStandIns(dir string, nodes int) error {
	var parameters strings.Builder
	fmt.Fprintf(&parameters, `  folder: ${gosalt:settings:root_dir}/site
  gosalt:
    ssh: {sudo: false, cache: %[1]s/cache}
    settings: {root_dir: "%[1]s/root/${_reclass_:name:full}"}
  filler:
`, dir)
	for i := range 2000 {
		fmt.Fprintf(&parameters, "    setting_%d: https://${_reclass_:name:full}.example.org/a/path/of/usual/length\n", i)
	}
	files, _ := siteFiles(nodes, parameters.String())
	files["bin/ssh"] = standIn
	return errors.Join(writeFiles(dir, files), os.Chmod(dir+"/bin/ssh", 0o755))
}
