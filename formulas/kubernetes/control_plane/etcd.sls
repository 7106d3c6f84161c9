{#- One etcd member on each control-plane node. That of a single node listens only on the loopback. #}
{%- from 'kubernetes/map.jinja' import kubernetes, control_plane, pki, step with context %}
{%- from 'kubernetes/macros.jinja' import program, script, daemon, certificate with context %}

{%- set members = control_plane or {grains.id: {'address': '127.0.0.1'}} %}
{%- set address = members[grains.id].address %}
{%- set peers = {} %}
{%- for name, member in members | dictsort if name in step.get('joining', members) %}
  {%- do peers.update({name: 'https://%s:2380' % member.address}) %}
{%- endfor %}

include:
  - kubernetes.pki

{{ program('etcd', members=['etcd', 'etcdctl', 'etcdutl'], strip=1) }}
{{ script('kubernetes-etcd', {'member': grains.id, 'url': peers[grains.id], 'alone': members | length == 1,
                              'backup': kubernetes.control_plane.backup}) }}

etcd_user:
  user.present:
    - name: etcd
    - system: true
    - home: /var/lib/etcd
    - createhome: false
    - shell: /usr/sbin/nologin
    - require_in:
      - x509: etcd_key

{{ certificate('etcd', grains.id, names=['IP:127.0.0.1', 'IP:' ~ address], authority='etcd-ca',
               usage='serverAuth, clientAuth', owner='etcd') }}

{#- Only a member without data reads these, so a change restarts nothing. etcd refuses a variable beside its flag. #}
{%- set founding = {
  'initial-cluster': peers | dictsort | map('join', '=') | join(','),
  'initial-cluster-state': 'existing' if 'joining' in step else 'new',
} %}
etcd_peers:
  file.managed:
    - name: /etc/kubernetes/etcd.env
    - mode: '0644'
    - contents:
      - '# Managed by gosalt; local edits are overwritten.'
      {%- for flag, value in founding | dictsort if flag not in kubernetes.control_plane.etcd.flags %}
      - {{ 'ETCD_%s=%s' | format(flag | upper | replace('-', '_'), value) | json }}
      {%- endfor %}
    - require:
      - file: pki_folder

{%- load_yaml as flags %}
name: {{ grains.id | json }}
data-dir: /var/lib/etcd
listen-client-urls: https://127.0.0.1:2379
advertise-client-urls: https://127.0.0.1:2379
listen-peer-urls: {{ peers[grains.id] }}
initial-advertise-peer-urls: {{ peers[grains.id] }}
{%- for side in ['', 'peer-'] %}
{{ side }}cert-file: {{ pki }}/etcd.crt
{{ side }}key-file: {{ pki }}/etcd.key
{{ side }}trusted-ca-file: {{ pki }}/etcd-ca.crt
{{ side }}client-cert-auth: true
{%- endfor %}
{%- endload %}
{{ daemon('etcd', flags, kubernetes.control_plane.etcd.flags, watch=['etcd_certificate', 'etcd-ca_certificate'],
          require=['etcd_peers'], settings=['EnvironmentFile=/etc/kubernetes/etcd.env', 'User=etcd', 'StateDirectory=etcd',
                                            'StateDirectoryMode=0700', 'NoNewPrivileges=yes']) }}

{%- if peers | length > 1 %}

etcd_curl:
  pkg.installed:
    - name: curl

{#- Two new members that outvote an old one would found a second, empty cluster behind the same address. #}
etcd_admitted:
  cmd.run:
    - name: |
        for peer in {{ peers.values() | sort | map('quote') | join(' ') }}; do
          members=$(curl --silent --fail --http1.1 --max-time 5 --cacert etcd-ca.crt --cert etcd.crt --key etcd.key "$peer/members") || continue
          echo "$members" | grep -qF {{ peers[grains.id] | quote }} && continue
          echo "the etcd at $peer runs without this node: add it with gosalt orchestrate kubernetes.add" >&2
          exit 1
        done
    - cwd: {{ pki }}
    - stateful: true
    - creates: /var/lib/etcd/member
    - require:
      - pkg: etcd_curl
      - x509: etcd_certificate
    - onchanges:
      - file: etcd_unit
      - file: etcd_peers
    - require_in:
      - service: etcd_service
{%- endif %}
