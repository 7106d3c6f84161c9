{#- gosalt:ignore not-covered #}
{#- An orchestration: brings the model's node `node` into the running cluster, also one that was reinstalled. #}
{%- import 'kubernetes/cluster.jinja' as cluster with context %}
{%- from 'kubernetes/cluster.jinja' import run, apply with context %}
{%- set node = pillar.get('node') %}
{%- if node not in cluster.up %}
  {{- raise("name a node of the model that answers, as in --pillar '{node: NAME}'") }}
{%- endif %}
{%- set peers = cluster.control_plane | reject('equalto', node) | list %}
{%- set others = peers + cluster.workers | reject('equalto', node) | list %}
{%- if not peers %}
  {{- raise('no other control-plane node runs: build the cluster with gosalt apply') }}
{%- endif %}
{{- cluster.need_answers(cluster.all_control_plane) }}
{{- cluster.need_no_upgrade(others) }}

{{ cluster.check_etcd(peers) }}
{{ run("etcd has only the model's members", peers[:1], ['kubernetes-etcd', 'expect', node] + peers) }}
{{ run('let %s come back' % node, [node], ['rm', '-f', '/var/lib/kubernetes/removed']) }}
{{ apply('prepare ' ~ node, [node], sls='[kubernetes.preflight, kubernetes.runtime]') }}
{#- If the node ran before, the others may need it for DNS. #}
{{ apply('tell the others', others, check=false) }}

{%- if node in cluster.all_control_plane %}
{{ cluster.join_etcd(node, peers, cluster.status[node].has_data) }}
{%- elif not cluster.status[node].has_data %}
{{ run('forget any earlier ' ~ node, peers[:1], ['kubectl', '--kubeconfig=/etc/kubernetes/admin.conf', 'delete', 'node', '--ignore-not-found', node | lower]) }}
{{ run('let workers join', peers[:1], ['kubernetes-cluster', 'open']) }}
{%- endif %}

{{ apply('set up ' ~ node, [node]) }}
