{#- Workers get their certificates from the control plane, which grants only what the model says of them. #}
{%- from 'kubernetes/map.jinja' import kubernetes, members with context %}
{%- from 'kubernetes/macros.jinja' import daemon, script with context %}

include:
  - kubernetes.openssl
  - .addons

approver_workers:
  file.managed:
    - name: /etc/kubernetes/workers
    - mode: '0644'
    - contents:
      - '# Managed by gosalt: the name and address of each node that may join.'
      {%- for name, member in members | dictsort if member.role == 'worker' %}
      - {{ '%s %s' | format(name | lower, member.address) | json }}
      {%- endfor %}
    - require:
      - file: pki_folder

{{ script('kubelet-approver') }}
{{ daemon('kubelet-approver', watch=['approver_workers'], require=['openssl_package', 'apiserver_ready'], after=['kube-apiserver']) }}

{%- set bootstrap = kubernetes.control_plane.addons.bootstrap %}
{{ script('kubernetes-cluster', {'token_id': kubernetes.bootstrap.id | string, 'token_hours': bootstrap.hours}) }}

{%- if bootstrap.enabled %}

bootstrap_opened:
  cmd.run:
    - name: kubernetes-cluster open
    - require:
      - file: kubernetes-cluster_binary
      - cmd: addons_applied
    - onchanges:
      - file: addon_bootstrap
      - file: approver_workers
{%- endif %}
