{#- A node that has left its cluster: nothing runs or starts at boot, and its keys are gone. Programs and snapshots stay. #}
{%- from 'kubernetes/map.jinja' import kubernetes, is_control_plane, pki, step with context %}
{#- On the last control-plane node, these would be the only keys to its Secrets. #}
{%- if step.get('leaving') != grains.id %}
  {{- raise('this deletes the keys of the node: use gosalt orchestrate kubernetes.remove') }}
{%- endif %}

{#- Keeps a run from bringing it back while the model still has it. #}
retired_mark:
  file.managed:
    - name: /var/lib/kubernetes/removed
    - makedirs: true
    - replace: false
    - mode: '0644'
    - failhard: true

{%- set services = ['kubelet', 'kube-proxy', 'pod-routes'] %}
{%- if is_control_plane %}
  {%- do services.extend(['kubernetes-backup.timer', 'kubernetes-renew.timer', 'kubelet-approver', 'kube-scheduler',
                          'kube-controller-manager', 'kube-apiserver', 'etcd']) %}
  {%- do services.extend(['keepalived'] if kubernetes.control_plane.vip.enabled else []) %}
{%- endif %}

retired_services:
  service.dead:
    - names: {{ services | json }}
    - enable: false
    - failhard: true

{%- if is_control_plane %}

retired_data:
  cmd.run:
    - name: kubernetes-etcd set-aside
    - onlyif: test -e /var/lib/etcd/member
{%- endif %}

{#- By itself crictl waits two seconds, which a busy node exceeds. #}
retired_pods:
  cmd.run:
    - name: crictl --timeout 2m rmp --all --force
    - onlyif: crictl --timeout 2m pods --quiet | grep -q .

retired_keys:
  file.absent:
    - names:
      - {{ pki }}
      - /etc/kubernetes/addons
      - /etc/kubernetes/bootstrap.conf
      - /etc/kubernetes/encryption.json
      - /etc/kubernetes/kubelet.conf
      - /var/lib/kubelet/pki
