{%- from 'kubernetes/map.jinja' import kubernetes, arch with context %}
{%- set crictl = kubernetes.crictl %}

crictl_archive:
  archive.extracted:
    - name: /opt/crictl
    - source: {{ crictl.source.replace('{arch}', arch) | json }}
    - source_hash: {{ crictl.hash.replace('{arch}', arch) | json }}
    - enforce_toplevel: false
    - user: root
    - group: root

crictl_binary:
  file.managed:
    - name: /usr/local/bin/crictl
    - source: /opt/crictl/crictl
    - user: root
    - group: root
    - mode: '0755'
    - require:
      - archive: crictl_archive

crictl_config:
  file.managed:
    - name: /etc/crictl.yaml
    - user: root
    - group: root
    - mode: '0644'
    - contents:
      - {{ ('runtime-endpoint: unix://' ~ kubernetes.containerd.socket) | json }}
