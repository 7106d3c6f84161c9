package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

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

func testnode(ctx context.Context, arguments ...string) (string, error) {
	command := exec.CommandContext(ctx, "testdata/testnode/testnode", arguments...)
	command.Env = append(os.Environ(), "TESTNODE_LAB=bench-"+strconv.Itoa(os.Getpid()))
	return output(command)
}

func onHub(ctx context.Context, argv ...string) (string, time.Duration, error) {
	start := time.Now()
	printed, err := testnode(ctx, append([]string{"hub"}, argv...)...)
	return printed, time.Since(start), err
}

func (b *bench) compare(ctx context.Context) (err error) {
	defer func() {
		_, downErr := testnode(context.WithoutCancel(ctx), "down", "--all")
		err = errors.Join(err, downErr)
	}()
	names := nodeNames(b.nodes)
	for _, name := range names {
		if _, err := testnode(ctx, "up", name); err != nil {
			return err
		}
	}
	config, err := testnode(ctx, "ssh-config")
	if err = errors.Join(err, b.write(b.project(names, "  folder: /etc/site\n"))); err != nil {
		return err
	}
	config = strings.TrimSpace(config)
	apply := []string{b.gosalt, "apply", "-C", b.dir, "--ssh-config", config, "--on", "*", "--parallel", strconv.Itoa(b.nodes)}
	// gosalt gives each ssh a session, which on a busy machine also gives it a share of the processor.
	bare := append([]string{"sh", "-ec", `for node; do setsid -w ssh -F "$0" "$node" true & all="$all $!"; done; for one in $all; do wait $one; done`, config}, names...)
	_, first, err := onHub(ctx, apply...)
	if err != nil {
		return err
	}
	// The two take turns, so that other load falls on both.
	var ours, bares []time.Duration
	for range b.runs {
		_, our, ourErr := onHub(ctx, append(apply, "--exit-code")...)
		_, their, theirErr := onHub(ctx, bare...)
		if err := errors.Join(ourErr, theirErr); err != nil {
			return err
		}
		ours, bares = append(ours, our), append(bares, their)
	}
	row := func(name string, times []time.Duration) {
		fmt.Printf("| %s | %d | %.2f s | %.2f |\n", name, len(times), median(times).Seconds(), median(times).Seconds()/median(ours).Seconds())
	}
	fmt.Printf("| %d nodes, %d files each | Runs | Median wall time | Times gosalt's |\n|---|--:|--:|--:|\n", b.nodes, b.files)
	row("gosalt, nothing to change", ours)
	row("`ssh true` to all at once", bares)
	row("gosalt's first run, which sends the program", []time.Duration{first})
	if b.ansibleLimit == 0 {
		return nil
	}
	elapsed, checked, err := b.timeAnsible(ctx, names, config)
	if err == nil {
		row(fmt.Sprintf("ansible-playbook, nothing to change in %d of %d files", checked, b.nodes*b.files), []time.Duration{elapsed})
	}
	return err
}

// timeAnsible runs on the files that gosalt wrote, so finding nothing to change shows that the work is the same.
func (b *bench) timeAnsible(ctx context.Context, names []string, config string) (elapsed time.Duration, checked int, err error) {
	_, err = testnode(ctx, "packages", "python3")
	for i := 0; i < len(names) && err == nil; i++ {
		_, err = testnode(ctx, "exec", names[i], "apt-get", "install", "-qq", "-y", "python3")
	}
	if err = errors.Join(err, b.write(map[string]string{
		"playbook.yml": fmt.Sprintf(playbook, b.files), "site.conf.j2": "node {{ inventory_hostname }}\nlisten {{ port + item }}\n",
		"ansible.cfg": fmt.Sprintf(ansibleSettings, b.nodes, b.dir, config),
	})); err != nil {
		return 0, 0, err
	}
	const timedOut = "124"
	printed, elapsed, err := onHub(ctx, "sh", "-c", `"$@" || [ $? = `+timedOut+` ]`, "sh", "env", "ANSIBLE_CONFIG="+filepath.Join(b.dir, "ansible.cfg"),
		"timeout", fmt.Sprint(b.ansibleLimit.Seconds()), "ansible-playbook", "-i", strings.Join(names, ",")+",", filepath.Join(b.dir, "playbook.yml"))
	if strings.Contains(printed, "changed: [") {
		err = errors.New("the files of Ansible and gosalt differ")
	}
	return elapsed, strings.Count(printed, "ok: ["), err
}
