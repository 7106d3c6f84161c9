{#- gosalt:ignore not-covered #}
{#- An orchestration: moves the cluster to the model's keys, in the three phases of keys.jinja. After a failure, run it again. #}
{%- import 'kubernetes/cluster.jinja' as cluster with context %}
{%- from 'kubernetes/cluster.jinja' import run, apply with context %}
{%- set first = cluster.control_plane[:1] %}
{%- if not cluster.status.values() | selectattr('outdated') | list %}
  {{- raise("the nodes have the model's keys: make new ones with gosalt secret cluster-keys") }}
{%- endif %}
{{- cluster.need_answers(cluster.members) }}
{{- cluster.need_no_upgrade(cluster.built) }}

{%- macro phase(name, title) %}
{{ apply(title ~ ' on the control plane', cluster.control_plane, {'rotation': name}) }}
{{ apply(title ~ ' on the workers', cluster.workers, {'rotation': name}, batch='25%') }}
{%- endmacro %}

{{ cluster.check_etcd(cluster.control_plane) }}
{{ run('take a snapshot', cluster.control_plane, ['kubernetes-etcd', 'snapshot']) }}
{{ phase('trust', 'trust the new keys') }}
{{ run('restart pods', first, ['kubernetes-cluster', 'restart-pods']) }}
{{ phase('sign', 'sign with the new keys') }}
{{ run('encrypt Secrets anew', first, ['kubernetes-cluster', 'rewrite-secrets'], attempts=5) }}
{#- A kubelet that restarts gives its pods new tokens, and clients read that file once a minute. #}
{{ run('let pods read their new tokens', first, ['sleep', 90]) }}
{{ phase('finish', 'drop the old keys') }}
