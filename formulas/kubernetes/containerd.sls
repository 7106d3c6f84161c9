{%- from 'kubernetes/macros.jinja' import program, daemon, spare with context %}
{%- from 'kubernetes/versions.jinja' import containerd_package with context %}
{{- spare(['containerd.io', 'moby-containerd'], containerd_package or 'containerd', 'kubernetes_containerd_package') }}

{%- if containerd_package %}

containerd_package:
  pkg.installed:
    - name: {{ containerd_package | json }}
    - allow_removals: false
    - require_in:
      - file: containerd_config
{%- elif salt['pkg.version']('docker.io') %}
  {{- raise('the download would replace the containerd that Docker uses; remove docker.io, or set kubernetes_containerd_package to containerd') }}
{%- else %}
{{ program('runc') }}
{{ program('containerd', members=['containerd-shim-runc-v2', 'ctr', 'containerd'], strip=1) }}
{%- endif %}

containerd_config:
  file.managed:
    - name: /etc/containerd/config.toml
    - source: salt://kubernetes/files/containerd.toml
    - template: jinja
    - user: root
    - group: root
    - mode: '0644'
    - makedirs: true

{%- if containerd_package %}

containerd_service:
  service.running:
    - name: containerd
    - enable: true
    - require:
      - pkg: containerd_package
    - watch:
      - file: containerd_config
{%- else %}
{#- As in upstream's unit. Containers outlive a restart. #}
{{ daemon('containerd', watch=['containerd_config'], require=['runc_binary', 'containerd-shim-runc-v2_binary'],
          settings=['Type=notify', 'Delegate=yes', 'KillMode=process', 'LimitNPROC=infinity', 'LimitCORE=infinity',
                    'LimitNOFILE=524288', 'TasksMax=infinity', 'OOMScoreAdjust=-999']) }}
{%- endif %}
