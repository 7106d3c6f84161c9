package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/nodetest"
)

// orchestrate returns both streams, with the exit status as their last line.
func (c controller) orchestrate(t *testing.T, arguments ...string) string {
	t.Helper()
	lab := c.lab.For(t)
	return lab.Testnode(append([]string{"hub", "sh", "-c", `"$@" 2>&1; echo "status $?"`, "sh",
		c.gosalt, "orchestrate", "-C", c.project, "--ssh-config", lab.Testnode("ssh-config")}, arguments...)...)
}

// rollingDeploy has only functions that Salt has too, but for haproxy.drain.
const rollingDeploy = `
{% for node in salt.saltutil.runner('manage.up', tgt='web*') | sort %}
drain {{ node }}:
  salt.function:
    - name: haproxy.drain
    - tgt: lb
    - arg: [{{ node }}, www]
    - failhard: true

deploy {{ node }}:
  salt.state:
    - tgt: {{ node }}
    - sls: app
    - pillar: {release: {{ pillar.release }}}
    - failhard: true

enable {{ node }}:
  salt.function:
    - name: haproxy.enable_server
    - tgt: lb
    - arg: [{{ node }}, www]
    - failhard: true

await {{ node }}:
  salt.function:
    - name: haproxy.wait_state
    - tgt: lb
    - arg: [www, {{ node }}, up, 30]
    - failhard: true
{% endfor %}
`

// app is a second HAProxy, which names its release. The hub makes its answers slow, so that a restart cuts some off.
const app = `
program:
  pkg.installed: [name: haproxy]
/etc/haproxy/haproxy.cfg:
  file.managed:
    - contents: |
        listen app
          bind :8080
          mode http
          http-request return status 200 if { path /health }
          http-response set-header Release {{ grains.id }}/{{ pillar.release }}
          server store {{ pillar.store if pillar.release != 'broken' else '127.0.0.1:1' }}
          retries 0
haproxy:
  service.running: [watch: [file: /etc/haproxy/haproxy.cfg]]
works:
  cmd.run: [name: 'curl -fsS localhost:8080/', onchanges: [service: haproxy]]
`

// balancer tries no request twice, which would hide one that was cut off.
const balancer = `global
	stats socket /run/haproxy/admin.sock level admin
listen www
	bind :80
	mode http
	retries 0
	option httpchk GET /health
	default-server check inter 200ms fall 50
	server web1 %s:8080
	server web2 %s:8080
`

// load asks without a pause, from eight clients, and notes each answer's status and release.
const load = `for client in $(seq 8); do
	while [ ! -e /run/enough ]; do
		curl -s -m 20 -o /dev/null -w '%{http_code} %header{release}\n' 'localhost/[1-5]' >>/run/answers
	done &
done; wait
`

func TestOrchestrationDeploysBehindHAProxy(t *testing.T) {
	lab := nodetest.NewLab(t, "haproxy")
	c := controller{lab, nodetest.Build(t), t.TempDir()}
	lb := lab.Up("lb")
	web1 := lab.Up("web1")
	web2 := lab.Up("web2")
	slowly := func(http.ResponseWriter, *http.Request) { time.Sleep(100 * time.Millisecond) }
	store := lab.ServeHandler(http.HandlerFunc(slowly))
	writeTree(t, c.project, map[string]string{
		"classes/web.yml":     "parameters: {store: '" + strings.TrimPrefix(store, "http://") + "'}",
		"nodes/lb.yml":        "parameters: {}",
		"nodes/web1.yml":      "classes: [web]",
		"nodes/web2.yml":      "classes: [web]",
		"formulas/app.sls":    app,
		"formulas/base.sls":   "haproxy: pkg.installed",
		"formulas/deploy.sls": rollingDeploy,
	})
	require.Regexp(t, `status 0$`, c.apply(t, "--on", "*", "base"))
	require.Regexp(t, `status 0$`, c.apply(t, "--on", "web*", "app", "--set", "release=1"))
	lb.WriteFile("/etc/haproxy/haproxy.cfg", fmt.Sprintf(balancer, web1.Address, web2.Address))
	lb.WriteFile("/run/load", load)
	lb.Shell("systemctl restart haproxy")

	// underLoad returns what the orchestration printed, and the distinct answers that clients got meanwhile.
	underLoad := func(t *testing.T, arguments ...string) (printed, answers string) {
		lb := lb.For(t)
		lb.Shell(`rm -f /run/enough; : >/run/answers; systemd-run --unit load sh /run/load
			until [ $(wc -l </run/answers) -ge 8 ]; do sleep 0.1; done`)
		printed = c.orchestrate(t, append([]string{"deploy"}, arguments...)...)
		counts := lb.Shell(`sleep 0.5; touch /run/enough
			while systemctl -q is-active load; do sleep 0.1; done; sort /run/answers | uniq -c`)
		t.Logf("%s\nrequests by status and release:\n%s", printed, counts)
		return printed, lb.Shell("sort -u /run/answers")
	}

	t.Run("a preview and an offline run change nothing", func(t *testing.T) {
		printed, answers := underLoad(t, "--pillar", "release: 2", "--test")
		assert.Regexp(t, `status 0$`, printed)
		assert.Equal(t, "200 web1/1\n200 web2/1", answers)
		assert.Regexp(t, `status 0$`, c.orchestrate(t, "deploy", "--pillar", "release: 2", "--offline"))
	})
	t.Run("no request is lost", func(t *testing.T) {
		printed, answers := underLoad(t, "--pillar", "release: 2")
		assert.Regexp(t, `status 0$`, printed)
		assert.Equal(t, "200 web1/1\n200 web1/2\n200 web2/1\n200 web2/2", answers)
	})
	t.Run("a broken release stops at the first node", func(t *testing.T) {
		printed, answers := underLoad(t, "--pillar", "release: broken")
		assert.Regexp(t, `(?s)web1: failed:\n  works: .*returned error: 503.*deploy web1.*status 1$`, printed)
		assert.Equal(t, "200 web1/2\n200 web2/2", answers)
		assert.Equal(t, "web2/2\nweb2/2", lb.For(t).Shell(`curl -fs -w '%header{release}\n' 'localhost/[1-2]'`))
	})
	t.Run("a restart without a drain does lose requests", func(t *testing.T) {
		writeTree(t, c.project, map[string]string{
			"formulas/deploy.sls": "all: {salt.state: [tgt: web2, sls: app, pillar: {release: 3}]}",
		})
		_, answers := underLoad(t)
		assert.Regexp(t, `(?m)^50[23]`, answers)
	})
	t.Run("a service that does not start shows its journal", func(t *testing.T) {
		writeTree(t, c.project, map[string]string{
			"formulas/deploy.sls": "all: {salt.state: [tgt: web2, sls: app, pillar: {release: too many words}]}",
		})
		assert.Regexp(t, `(?s)Its journal ends with:.*status 1$`, c.orchestrate(t, "deploy"))
	})
}

// A node that rebooted would simply end. This one shuts down up to the last step, and the test starts it again.
const lastStep = `[Unit]
SuccessAction=none
[Service]
Type=oneshot
ExecStart=/bin/touch /run/down
`

func TestOrchestrationAwaitsAReboot(t *testing.T) {
	lab := nodetest.NewLab(t)
	c := controller{lab, nodetest.Build(t), t.TempDir()}
	one := lab.Up("one")
	one.WriteFile("/etc/systemd/system/systemd-reboot.service.d/hold.conf", lastStep)
	one.Shell("systemctl daemon-reload; touch /run/first-boot")
	writeTree(t, c.project, map[string]string{
		"nodes/one.yml": "parameters: {}",
		"formulas/restart.sls": `
system.reboot:
  salt.function: [tgt: one]
salt/minion/*/start:
  salt.wait_for_event: [id_list: [one], timeout: 120, require: [salt: system.reboot]]
cmd.run:
  salt.function: [tgt: one, arg: ['test ! -e /run/first-boot'], require: [salt: salt/minion/*/start]]
`,
	})
	require.Regexp(t, `status 0$`, c.orchestrate(t, "restart", "--test"))
	assert.NotContains(t, one.Shell("systemctl list-units --no-legend"), "gosalt")

	restarted := make(chan struct{})
	go func() {
		defer close(restarted)
		if one.Run("timeout", "90", "sh", "-c", "until [ -e /run/down ]; do sleep 0.1; done").Status == 0 {
			lab.Testnode("reboot", "one")
		}
	}()
	printed := c.orchestrate(t, "restart")
	<-restarted
	assert.Regexp(t, `(?s)3 changed.*status 0$`, printed)
	t.Log(printed)
}
