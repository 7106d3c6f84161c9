{#- A run is green only if a pod of this node reaches the cluster's Services. #}
{%- from 'kubernetes/map.jinja' import kubernetes, node_name with context %}
{%- from 'kubernetes/macros.jinja' import script with context %}

include:
  - .proxy

{%- if kubernetes.check.enabled %}
{{ script('kubernetes-check') }}

{#- The guard keeps the preview of a working node quiet. Being stateful and silent, the check never counts as a change. #}
network_works:
  cmd.run:
    - name: kubernetes-check {{ kubernetes.patience.attempts * kubernetes.patience.interval }} {{ node_name | quote }}
    - unless: kubernetes-check 0 {{ node_name | quote }}
    - stateful: true
    - require:
      - file: kubernetes-check_binary
      - service: kube-proxy_service
{%- endif %}
