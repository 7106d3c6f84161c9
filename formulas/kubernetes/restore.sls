{#- gosalt:ignore not-covered #}
{#- An orchestration: takes the cluster back to the file `snapshot` of the control-plane node `node`.
    That node starts alone, and the others get the data from it. Each keeps its old data beside the new. #}
{%- import 'kubernetes/cluster.jinja' as cluster with context %}
{%- from 'kubernetes/cluster.jinja' import run, apply with context %}
{%- set node = pillar.get('node') %}
{%- if node not in cluster.control_plane or not pillar.get('snapshot') %}
  {{- raise("name a control-plane node and its snapshot, as in --pillar '{node: NAME, snapshot: PATH}'") }}
{%- endif %}
{#- One that went on with the old data could take the cluster's address. #}
{{- cluster.need_answers(cluster.all_control_plane) }}
{{- cluster.need_no_upgrade(cluster.control_plane) }}
{%- set others = cluster.control_plane | reject('equalto', node) | list %}

{{ run('unpack the snapshot', [node], ['kubernetes-etcd', 'unpack', pillar.snapshot]) }}
{{ run('stop the control plane', cluster.control_plane, ['kubernetes-etcd', 'set-aside']) }}
{{ run('start etcd on ' ~ node, [node], ['kubernetes-etcd', 'start-unpacked']) }}
{%- for other in others %}
{{ cluster.join_etcd(other, [node] + others[:loop.index0]) }}
{%- endfor %}
{{ apply('start the API server on ' ~ node, [node], sls='kubernetes.control_plane.apiserver') }}

{#- The snapshot may be older than the add-ons, the key for Secrets, or a node. #}
{{ run('apply the add-ons', [node], ['kubernetes-addons']) }}
{{ run('encrypt Secrets anew', [node], ['kubernetes-cluster', 'rewrite-secrets'], attempts=5) }}
{{ apply('start the control plane', cluster.control_plane, sls='kubernetes.control_plane', batch='100%') }}
{{ run('register the nodes', cluster.built, ['systemctl', 'restart', 'kubelet', 'kube-proxy']) }}
{{ apply('check the control plane', cluster.control_plane, batch='100%') }}
