{%- from 'kubernetes/map.jinja' import runtime_endpoint with context %}
{%- from 'kubernetes/macros.jinja' import program with context %}

{{ program('crictl', members=['crictl']) }}

crictl_config:
  file.managed:
    - name: /etc/crictl.yaml
    - mode: '0644'
    - contents: {{ ('runtime-endpoint: ' ~ runtime_endpoint) | json }}
