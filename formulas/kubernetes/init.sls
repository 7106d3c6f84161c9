{#- A Kubernetes node: a worker or, with kubernetes:control_plane:enabled, a control-plane node too.
    Each SLS includes what it needs, so that it can be applied alone. #}
{%- from 'kubernetes/map.jinja' import is_control_plane with context %}

include:
  - .preflight
  - .kubectl
  - .runtime
  {%- if is_control_plane %}
  - .control_plane
  {%- endif %}
  - .kubelet
  - .proxy
  - .check
