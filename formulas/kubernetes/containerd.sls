{%- from 'kubernetes/map.jinja' import kubernetes with context %}
{%- from 'kubernetes/macros.jinja' import spare with context %}
{{- spare(['containerd.io', 'moby-containerd'], kubernetes.containerd.package, 'kubernetes_containerd_package') }}

containerd_package:
  pkg.installed:
    - name: {{ kubernetes.containerd.package | json }}
    - allow_removals: false

containerd_config:
  file.managed:
    - name: /etc/containerd/config.toml
    - source: salt://kubernetes/files/containerd.toml
    - template: jinja
    - user: root
    - group: root
    - mode: '0644'
    - makedirs: true
    - require:
      - pkg: containerd_package

containerd_service:
  service.running:
    - name: containerd
    - enable: true
    - require:
      - pkg: containerd_package
    - watch:
      - file: containerd_config
