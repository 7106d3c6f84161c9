{#- gosalt:ignore not-covered #}
{#- An orchestration: takes the node `node` out of the cluster. One that the model lacks counts as dead. #}
{%- import 'kubernetes/cluster.jinja' as cluster with context %}
{%- from 'kubernetes/cluster.jinja' import run, apply with context %}
{%- set node = pillar.get('node') %}
{%- if not node %}
  {{- raise("name the node, as in --pillar '{node: NAME}'") }}
{%- endif %}
{{- cluster.need_answers([node]) }}

{%- set peers = cluster.control_plane | reject('equalto', node) | list %}
{%- set others = peers + cluster.workers | reject('equalto', node) | list %}
{%- set remaining = peers + cluster.all_control_plane | select('in', cluster.down) | list %}
{%- if peers | length * 2 <= remaining | length %}
  {{- raise('without %s, etcd would have no majority of running members' % node) }}
{%- endif %}
{{- cluster.need_no_upgrade(others) }}

{%- set kubectl = ['kubectl', '--kubeconfig=/etc/kubernetes/admin.conf'] %}
{%- set is_alive = node in cluster.members %}
{%- set retire = apply('stop ' ~ node, [node] if is_alive else [], {'leaving': node}, sls='kubernetes.retired') %}
{#- Stopping first hands over etcd's leadership, but the others must be a majority of the old members. #}
{%- set stops_first = peers | length * 2 > remaining | length + 1 %}

{{ cluster.check_etcd(peers) }}
{%- if not is_alive %}
{{ run('the cluster knows ' ~ node, peers[:1], ['kubernetes-cluster', 'knows', node]) }}
{%- endif %}
{{ cluster.drain(node, peers[0], [] if is_alive else ['--force', '--skip-wait-for-delete-timeout=1']) }}
{{ retire if stops_first }}
{{ run('take %s out of etcd' % node, peers[:1], ['kubernetes-etcd', 'remove', node] + ([cluster.members[node].address] if is_alive else [])) }}
{{ retire if not stops_first }}
{{ run('delete the Node', peers[:1], kubectl + ['delete', 'node', '--ignore-not-found', node | lower], attempts=3) }}
{{ apply('tell the others', others, {'leaving': node}) }}
