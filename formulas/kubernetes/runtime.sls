{#- The container runtime that kubernetes_container_runtime chooses, with its tools. #}
{%- from 'kubernetes/map.jinja' import kubernetes with context %}

include:
  - {{ '.docker' if kubernetes.runtime == 'docker' else '.containerd' }}
  - .crictl
  {%- if kubernetes.runtime == 'crio' or kubernetes.images %}
  - .images
  {%- endif %}
