{#- The API server, and root's access to it. #}
{%- from 'kubernetes/map.jinja' import kubernetes, pki with context %}
{%- from 'kubernetes/names.jinja' import server_names with context %}
{%- from 'kubernetes/keys.jinja' import encryption with context %}
{%- from 'kubernetes/macros.jinja' import program, daemon, certificate, kubeconfig with context %}
{%- set service_name = 'kubernetes.default.svc.' ~ kubernetes.network.domain %}

{%- set names = [] + server_names %}
{%- for name in ['kubernetes', 'kubernetes.default', 'kubernetes.default.svc', service_name,
                 kubernetes.network.api_service_address, kubernetes.api.address] + kubernetes.api.names if name %}
  {%- do names.append(('IP:' if name | is_ip else 'DNS:') ~ name) %}
{%- endfor %}

include:
  - kubernetes.kubectl
  - .etcd
  - .audit
  - .encryption

{{ program('kube-apiserver') }}
{{ certificate('apiserver', 'kube-apiserver', names=names, usage='serverAuth') }}
{{ certificate('apiserver-etcd', 'kube-apiserver', authority='etcd-ca') }}
{{ certificate('apiserver-kubelet', 'kube-apiserver-kubelet-client') }}
{{ certificate('front-proxy', 'front-proxy-client', authority='front-proxy-ca') }}

{%- load_yaml as flags %}
advertise-address: {{ (kubernetes.node.address or none) | json }}
service-cluster-ip-range: {{ kubernetes.network.service_cidr | json }}
tls-cert-file: {{ pki }}/apiserver.crt
tls-private-key-file: {{ pki }}/apiserver.key
profiling: false
allow-privileged: true
# Open watches would otherwise hold up each restart for a minute.
shutdown-watch-termination-grace-period: 5s
{%- if kubernetes.members %}
# It goes on serving until keepalived, or a load balancer, has seen that it is not ready.
shutdown-delay-duration: 15s
{%- endif %}

# What is kept.
encryption-provider-config: {{ encryption.path if encryption.enabled else 'null' }}
audit-policy-file: /etc/kubernetes/audit.yaml
audit-log-path: /var/log/kubernetes/audit.log
audit-log-maxage: 30
audit-log-maxbackup: 10
audit-log-maxsize: 100

# Who may do what.
anonymous-auth: false
client-ca-file: {{ pki }}/ca.crt
enable-bootstrap-token-auth: {{ 'bootstrap' in kubernetes }}
authorization-mode: Node,RBAC
enable-admission-plugins: NodeRestriction
service-account-issuer: https://{{ service_name }}
service-account-key-file: {{ pki }}/service-account.key
service-account-signing-key-file: {{ pki }}/service-account.key

# Its own connections: to etcd, to kubelets, and to API extensions such as the metrics server.
etcd-servers: https://127.0.0.1:2379
etcd-cafile: {{ pki }}/etcd-ca.crt
etcd-certfile: {{ pki }}/apiserver-etcd.crt
etcd-keyfile: {{ pki }}/apiserver-etcd.key
kubelet-preferred-address-types: InternalIP
kubelet-certificate-authority: {{ pki }}/ca.crt
kubelet-client-certificate: {{ pki }}/apiserver-kubelet.crt
kubelet-client-key: {{ pki }}/apiserver-kubelet.key
proxy-client-cert-file: {{ pki }}/front-proxy.crt
proxy-client-key-file: {{ pki }}/front-proxy.key
requestheader-client-ca-file: {{ pki }}/front-proxy-ca.crt
requestheader-allowed-names: front-proxy-client
requestheader-username-headers: X-Remote-User
requestheader-group-headers: X-Remote-Group
requestheader-extra-headers-prefix: X-Remote-Extra-
{%- endload %}
{{ daemon('kube-apiserver', flags, kubernetes.control_plane.apiserver.flags, require=['etcd_service'], after=['etcd'], watch=[
  'apiserver_certificate', 'apiserver-etcd_certificate', 'apiserver-kubelet_certificate', 'front-proxy_certificate', 'service-account_key',
  'ca_certificate', 'etcd-ca_certificate', 'audit_policy', 'encryption_config',
]) }}

{%- if kubernetes.members %}

{#- It talks only to this node's etcd, so it hands its clients to another node before that restarts. #}
apiserver_stopped:
  cmd.run:
    - name: systemctl stop kube-apiserver
    - onlyif: systemctl is-active --quiet kube-apiserver
    - require:
      - file: kube-apiserver_binary
    - onchanges: [etcd_binary, etcd_unit, etcd_certificate, etcd-ca_certificate]
    - require_in:
      - service: etcd_service
{%- endif %}

{{ certificate('admin', 'kubernetes-admin', group='system:masters') }}
{{ kubeconfig('admin') }}

{#- A configuration that root has already stays. #}
root_kubeconfig:
  file.managed:
    - name: /root/.kube/config
    - source: /etc/kubernetes/admin.conf
    - mode: '0600'
    - makedirs: true
    - replace: false
    - require:
      - file: admin_kubeconfig

{#- It answers once most members of etcd are up. Waiting here also paces a rollout. #}
apiserver_ready:
  cmd.run:
    - name: kubectl --kubeconfig /etc/kubernetes/admin.conf --request-timeout 10s get --raw /readyz >/dev/null
    - stateful: true
    - retry: {{ kubernetes.patience | json }}
    - require:
      - file: kubectl_binary
      - file: admin_kubeconfig
      - x509: admin_certificate
    - onchanges:
      - service: etcd_service
      - service: kube-apiserver_service
