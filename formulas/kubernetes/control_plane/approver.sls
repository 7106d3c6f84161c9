{#- Workers get their certificates from the control plane, which grants only what the model says of them. #}
{%- from 'kubernetes/map.jinja' import kubernetes with context %}
{%- from 'kubernetes/macros.jinja' import daemon with context %}

include:
  - .apiserver

approver_package:
  pkg.installed:
    - name: openssl

approver_workers:
  file.managed:
    - name: /etc/kubernetes/workers
    - mode: '0644'
    - contents:
      - '# Managed by gosalt: the name and address of each node that may join.'
      {%- for name, member in kubernetes.members | dictsort if member.role == 'worker' %}
      - {{ '%s %s' | format(name | lower, member.address) | json }}
      {%- endfor %}
    - require:
      - file: pki_folder

kubelet-approver_binary:
  file.managed:
    - name: /usr/local/bin/kubelet-approver
    - source: salt://kubernetes/files/kubelet-approver
    - mode: '0755'

{{ daemon('kubelet-approver', watch=['approver_workers'], require=['approver_package', 'apiserver_ready'], after=['kube-apiserver']) }}
