{%- from 'kubernetes/map.jinja' import kubernetes, client_settings, is_control_plane, node_name, pki, runtime_endpoint, step with context %}
{%- from 'kubernetes/macros.jinja' import program, script, daemon, certificate, kubeconfig with context %}
{%- set runtime = 'cri-dockerd' if kubernetes.runtime == 'docker' else 'containerd' %}

include:
  - .preflight
  - .kubectl
  - .runtime
  - .network
  - .pki
  {%- if not is_control_plane %}
  - .openssl
  {%- endif %}

{{ program('kubelet') }}

{%- load_yaml as config %}
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication:
  anonymous: {enabled: false}
  webhook: {enabled: true}
  x509: {clientCAFile: {{ pki }}/ca.crt}
authorization: {mode: Webhook}
containerRuntimeEndpoint: {{ runtime_endpoint | json }}
{#- The stub of systemd-resolved is out of a pod's reach. #}
resolvConf: {{ '/run/systemd/resolve/resolv.conf' if salt['file.file_exists']('/run/systemd/resolve/resolv.conf') else '/etc/resolv.conf' }}
{%- endload %}

{%- load_yaml as flags %}
config: /etc/kubernetes/kubelet.yaml
hostname-override: {{ node_name | json }}
node-ip: {{ (kubernetes.node.address or none) | json }}
{%- endload %}

{%- if is_control_plane %}
{%- from 'kubernetes/names.jinja' import server_names with context %}
{#- The authority is at hand, so the node needs no token. #}
{{ certificate('kubelet', 'system:node:' ~ node_name, group='system:nodes') }}
{{ certificate('kubelet-server', node_name, names=server_names, usage='serverAuth') }}
{{ kubeconfig('kubelet') }}

{%- do config.update(tlsCertFile=pki ~ '/kubelet-server.crt', tlsPrivateKeyFile=pki ~ '/kubelet-server.key') %}
{%- do flags.update(kubeconfig='/etc/kubernetes/kubelet.conf') %}
{%- set credentials = ['kubelet_certificate', 'kubelet-server_certificate', 'kubelet_kubeconfig'] %}

{%- else %}
{#- A worker trades the token for its certificates, and renews them itself. #}
{{ kubeconfig('bootstrap', {'token': '%(id)s.%(secret)s' % kubernetes.bootstrap}) }}

{#- The kubelet copies the server's address into this file, but only if it is missing. #}
kubelet_kubeconfig:
  file.absent:
    - name: /etc/kubernetes/kubelet.conf
    - onchanges:
      - file: bootstrap_kubeconfig

{%- do config.update(rotateCertificates=true, serverTLSBootstrap=true) %}
{%- do flags.update({'kubeconfig': '/etc/kubernetes/kubelet.conf', 'bootstrap-kubeconfig': '/etc/kubernetes/bootstrap.conf'}) %}
{%- set credentials = ['bootstrap_kubeconfig', 'kubelet_kubeconfig'] %}

{{ script('kubelet-reissue') }}
{%- if step.get('rotation') == 'sign' %}
{%- do credentials.append('kubelet_reissued') %}

kubelet_reissued:
  cmd.run:
    - name: kubelet-reissue
    - stateful: true
    - retry: {attempts: 5, interval: 5}
    - require: [kubelet-reissue_binary, kubectl_binary, openssl_package, ca_certificate]
{%- endif %}
{%- endif %}

kubelet_config:
  file.serialize:
    - name: /etc/kubernetes/kubelet.yaml
    - serializer: yaml
    - dataset: {{ salt['slsutil.merge'](config, kubernetes.kubelet.config) | json }}
    - mode: '0644'
    - require:
      - file: pki_folder

{{ daemon('kubelet', flags, kubernetes.kubelet.flags, watch=['kubelet_config', 'ca_certificate'] + credentials,
          require=[runtime ~ '_service', 'network_packages'], after=[runtime], settings=client_settings) }}

{#- A node that cannot join fails the run. Being stateful and silent, the check never counts as a change. #}
kubelet_registered:
  cmd.run:
    - name: kubectl --kubeconfig /etc/kubernetes/kubelet.conf --request-timeout 10s get node {{ node_name | quote }} >/dev/null
    - stateful: true
    - retry: {{ kubernetes.patience | json }}
    - require:
      - file: kubectl_binary
    - onchanges:
      - service: kubelet_service
