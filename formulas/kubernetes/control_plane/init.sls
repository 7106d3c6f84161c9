{%- from 'kubernetes/map.jinja' import kubernetes with context %}

include:
  - .etcd
  - .apiserver
  - .controllers
  - .addons
  - .upkeep
  {%- if kubernetes.members %}
  - .approver
  - .vip
  {%- endif %}
