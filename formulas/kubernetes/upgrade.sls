{#- gosalt:ignore not-covered #}
{#- An orchestration: takes each node in turn to the model's versions. After a failure, run it again. #}
{%- import 'kubernetes/cluster.jinja' as cluster with context %}
{%- from 'kubernetes/cluster.jinja' import run, apply with context %}
{{- cluster.need_answers(cluster.members) }}

{%- set newest = cluster.status.values() | map(attribute='minor') | max %}
{%- for node in cluster.built %}
  {%- set status = cluster.status[node] %}
  {%- if status.skew %}
    {{- raise('%s: %s' % (node, status.skew | join('; '))) }}
  {%- elif newest - status.running_minor > 3 %}
    {{- raise('%s runs 1.%d, which is too old for a control plane with 1.%d: upgrade it first' % (node, status.running_minor, newest)) }}
  {%- endif %}
{%- endfor %}

{{ cluster.check_etcd(cluster.control_plane) }}
{{ run('take a snapshot', cluster.control_plane, ['kubernetes-etcd', 'snapshot']) }}

{%- for node in cluster.control_plane + cluster.workers %}
{%- if cluster.status[node].pending %}
{{ cluster.drain(node, cluster.control_plane[0]) }}
{%- endif %}
{#- The check waits until the node takes pods again, since DNS may have no other place to run. #}
{{ apply('upgrade ' ~ node, [node], check=false) }}
{{ run('uncordon ' ~ node, cluster.control_plane[:1], ['kubernetes-cluster', 'uncordon', node | lower]) }}
{{ apply('check ' ~ node, [] if opts.get('test') else [node], sls='kubernetes.check') }}
{%- endfor %}
