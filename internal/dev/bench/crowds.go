package main

// crowdWork is many states that bear on each other: by their requisites, or by sharing a file or a database.
func crowdWork() []sized {
	const nop = "test.succeed_without_changes"
	crowd := func(name string, size int, mode, state string) sized {
		return sized{name, "states", size, layCrowd(state), "apply crowd" + mode, "cat formulas/*", steps{}}
	}
	offline := func(function, state string) sized {
		return crowd("apply --offline, new "+function, 50, " --offline", state)
	}
	return []sized{
		crowd("apply, a chain of prereq", 400, "", "s{{ i }}: {"+nop+": [prereq: [{{ 's%d' % (i + 1) if not loop.last else 'base0' }}]]}"),
		crowd("apply, each requires a large SLS", 400, "", "s{{ i }}: {"+nop+": [require: [sls: base]]}"),
		crowd("apply, each requires a glob", 400, "", "s{{ i }}: {"+nop+": [require: ['base{{ i }}*']]}"),
		crowd("apply, each shows a secret", 400, "", "s{{ i }}: {test.show_notification: [text: {{ pillar['password%d' % i] }}]}"),
		offline("pkg", "package{{ i }}: pkg.installed"),
		offline("grains", "grain{{ i }}: {grains.present: [value: {{ i }}]}"),
		offline("file.append", "s{{ i }}: {file.append: [name: /etc/list, text: line {{ i }}.]}"),
		offline("cron", "/bin/job {{ i }}: {cron.present: [minute: {{ i % 60 }}]}"),
		offline("ssh_known_hosts", "host{{ i }}: {ssh_known_hosts.present: [user: root, enc: ssh-ed25519, key: "+hostKey+"]}"),
	}
}

const hostKey = "AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"

// layCrowd repeats a state, beside as many plain states in the SLS base and as many passwords.
func layCrowd(state string) func(string, int) error {
	return func(dir string, count int) error {
		return layProject(dir, map[string]string{
			"pillar/top.sls":     "base: {'*': [secrets]}\n",
			"pillar/secrets.sls": repeated(count, "password{{ i }}: {{ (i | string | sha256)[:20] }}x"),
			"formulas/base.sls":  repeated(count, "base{{ i }}: test.nop"),
			"formulas/crowd.sls": "include: [base]\n" + repeated(count, state),
		})
	}
}
