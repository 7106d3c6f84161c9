{#- A web and database server, as its formulas would set it up: 89 states, 18 of them pkg. #}
{%- macro conf(path, package, text) %}
{{ path }}:
  file.managed:
    - contents: {{ text | json }}
    - makedirs: true
    - mode: 644
    - require: [pkg: {{ package }}]
{%- endmacro %}
{%- macro server(package, service, files) %}
{{ package }}: pkg.installed
{%- for path, text in files %}{{ conf(path, package, text) }}{% endfor %}
{{ service }}_service:
  service.running:
    - name: {{ service }}
    - enable: true
    - watch: [{% for path, text in files %}file: {{ path }}, {% endfor %}]
{%- endmacro %}

{%- for package in ['ca-certificates', 'curl', 'sudo', 'procps'] %}
{{ package }}: pkg.installed
{%- endfor %}
tools:
  pkg.installed:
    - pkgs: [man-db, htop, jq, rsync, tmux]
vim: pkg.installed
{{ conf('/etc/vim/vimrc.local', 'vim', 'set number') }}
git: pkg.installed
{{ conf('/etc/gitconfig', 'git', '[init]') }}

admins: {group.present: [gid: 2000]}
{%- for user in ['ann', 'bob', 'eve', 'joe', 'kim'] %}
{{ user }}: {user.present: [uid: {{ 2000 + loop.index }}, groups: [admins], shell: /bin/bash]}
{{ user }}_key: {ssh_auth.present: [name: AAAAC3NzaC1lZDI1NTE5{{ user }}A, enc: ssh-ed25519, user: {{ user }}]}
{{ conf('/etc/sudoers.d/' ~ user, 'sudo', user ~ ' ALL=(ALL) ALL') }}
{%- endfor %}
{%- for name in ['web', 'db', 'cache', 'backup', 'mail', 'log'] %}
{{ name }}.example.org: {host.present: [ip: 192.0.2.{{ loop.index }}]}
{%- endfor %}

{%- if pillar.get('latest', true) %}
openssl: pkg.latest
{%- else %}
openssl: pkg.installed
{%- endif %}
{{ server('cron', 'cron', [('/etc/cron.d/report', '0 5 * * * root true')]) }}
{{ server('rsyslog', 'rsyslog', [('/etc/rsyslog.d/app.conf', 'local0.* /var/log/app.log')]) }}
logrotate: pkg.installed
{%- for name in ['app', 'worker', 'audit'] %}
{{ conf('/etc/logrotate.d/' ~ name, 'logrotate', '/var/log/' ~ name ~ '.log {\n  weekly\n}') }}
{%- endfor %}
unattended-upgrades: pkg.installed
{{ conf('/etc/apt/apt.conf.d/52site', 'unattended-upgrades', 'Unattended-Upgrade::Mail "root";') }}
fail2ban: pkg.installed
{{ conf('/etc/fail2ban/jail.d/site.conf', 'fail2ban', '[DEFAULT]\nbantime = 1h') }}
{{ server('postgresql', 'postgresql', [('/etc/postgresql/15/main/conf.d/site.conf', 'work_mem = 8MB')]) }}
{{ server('redis-server', 'redis-server', [('/etc/default/redis-server', 'ULIMIT=4096')]) }}
{{ server('memcached', 'memcached', [('/etc/memcached.conf', '-m 32\n-u memcache\n-l 127.0.0.1')]) }}
{%- set sites = [] %}
{%- for i in range(12) %}
{%- do sites.append(('/etc/nginx/conf.d/site%d.conf' % i, 'server { listen 80%02d; root /srv/site%d; }' % (i, i))) %}
/srv/site{{ i }}/index.html: {file.managed: [contents: Site {{ i }}, makedirs: true, user: ann]}
{%- endfor %}
{{ server('nginx', 'nginx', sites) }}
haproxy: pkg.installed
{{ conf('/etc/haproxy/errors/site.http', 'haproxy', 'HTTP/1.0 503 Service Unavailable') }}
{%- for job in ['backup', 'cleanup', 'report', 'sync', 'index'] %}
{{ job }}_job: {cron.present: [name: /bin/true {{ job }}, minute: {{ loop.index }}, identifier: {{ job }}]}
{%- endfor %}
/etc/motd: {file.managed: [contents: Welcome]}
