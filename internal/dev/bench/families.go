package main

import "fmt"

// family is many states that drive one program, on the test node.
type family struct {
	things string
	// packages has the program, and what Salt needs to drive it.
	packages string
	// state is repeated for each i. clear is a shell command that removes all $COUNT of them, and prepares what they rest on.
	state, clear string
}

func families() []family {
	const each = `for i in $(seq 0 $((COUNT - 1))); do `
	return []family{
		{
			"PostgreSQL roles", "postgresql", "role{{ i }}: {postgres_user.present: [password: word{{ i }}, createdb: true]}",
			each + `echo "drop role if exists role$i;"; done | runuser -u postgres -- psql -q`,
		},
		{
			"MariaDB databases", "mariadb-server python3-mysqldb",
			"base{{ i }}: {mysql_database.present: [connection_unix_socket: /run/mysqld/mysqld.sock]}",
			each + `echo "drop database if exists base$i;"; done | mariadb`,
		},
		{
			"Redis keys", "redis-server python3-redis", "key{{ i }}: {redis.string: [value: word{{ i }}, host: 127.0.0.1]}",
			"redis-cli flushall",
		},
		{
			"iptables rules", "iptables",
			"rule{{ i }}: {iptables.append: [table: filter, chain: FORWARD, jump: ACCEPT, protocol: tcp, dport: {{ 1000 + i }}]}",
			"iptables -F FORWARD",
		},
		{
			"ipset entries", "ipset", "entry{{ i }}: {ipset.present: [set_name: bench, entry: 10.0.{{ i // 250 }}.{{ i % 250 + 1 }}]}",
			"ipset -! create bench hash:ip; ipset flush bench",
		},
		{
			"ACLs", "acl", "/srv/acl/{{ i }}: {acl.present: [acl_type: user, acl_name: daemon, perms: rw]}",
			"rm -rf /srv/acl; mkdir /srv/acl; " + each + ": >/srv/acl/$i; done",
		},
		{"cron jobs", "cron", "/bin/job {{ i }}: {cron.present: [minute: {{ i % 60 }}]}", "crontab - </dev/null"},
		{"users", "passwd", "user{{ i }}: {user.present: [createhome: false]}", "sed -i '/^user[0-9]/d' /etc/passwd /etc/shadow /etc/group /etc/gshadow"},
		{
			"certificates", "python3-cryptography openssl",
			"/srv/x509/{{ i }}.crt: {x509.certificate_managed: [signing_private_key: /srv/x509/key, CN: host{{ i }}]}",
			"rm -rf /srv/x509; mkdir /srv/x509; openssl genpkey -quiet -algorithm RSA -out /srv/x509/key",
		},
	}
}

func (f family) names(count int) (fresh, quiet string) {
	return fmt.Sprintf("%d new %s", count, f.things), fmt.Sprintf("%d %s, nothing to change", count, f.things)
}

func (s *settings) familyWork() (jobs []work) {
	for _, f := range families() {
		fresh, quiet := f.names(s.familySize)
		jobs = append(jobs, work{fresh, s.family(f, true), goal{peer: "Salt", lead: 1}}, work{quiet, s.family(f, false), goal{peer: "Salt", lead: 1}})
	}
	return jobs
}

// family has each contender start from the cleared program, so that neither meets the other's salts and keys.
func (s *settings) family(f family, fresh bool) func(string) ([]contender, error) {
	return func(dir string) ([]contender, error) {
		return s.saltLike(dir, func(home string) (contender, error) {
			c := contender{warmUp: !fresh, result: digestVerdicts}
			if fresh {
				c.result = digestChanges
			}
			cleared := false
			c.reset = func() error {
				if cleared && !fresh {
					return nil
				}
				cleared = true
				return runScript(s.ctx, f.clear, "/", fmt.Sprint("COUNT=", s.familySize))
			}
			return c, writeFiles(home, map[string]string{
				"minion":          minion(home, "node1", home+"/states") + "features: {x509_v2: true}\n",
				"states/many.sls": repeated(s.familySize, f.state),
			})
		}, "state.apply", "many")
	}
}

// repeated is a template that has a line for each i below count.
func repeated(count int, line string) string {
	return fmt.Sprintf("{%% for i in range(%d) %%}\n%s\n{%% endfor %%}\n", count, line)
}
