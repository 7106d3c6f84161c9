{#- The CNI plugins and, unless an add-on brings one, the pod network: a bridge, and a route to each other node. #}
{%- from 'kubernetes/map.jinja' import kubernetes, members with context %}
{%- from 'kubernetes/macros.jinja' import script with context %}
{%- set network = kubernetes.network %}

include:
  - .kernel

network_packages:
  pkg.installed:
    - pkgs: {{ network.packages | json }}

{#- Add-ons put their plugins in /opt/cni/bin, and may bring their own build of these. #}
{%- for plugin in ['bridge', 'host-local', 'loopback', 'portmap'] %}

cni_{{ plugin }}:
  file.managed:
    - name: /opt/cni/bin/{{ plugin }}
    - source: {{ network.plugin_folder }}/{{ plugin }}
    - mode: '0755'
    - makedirs: true
    - replace: {{ network.enabled | json }}
    - require:
      - pkg: network_packages
{%- endfor %}

{%- if network.enabled %}

cni_config:
  file.serialize:
    - name: /etc/cni/net.d/10-pods.conflist
    - serializer: json
    - mode: '0644'
    - makedirs: true
    - dataset:
        cniVersion: 1.0.0
        name: pods
        plugins:
          - type: bridge
            bridge: cni0
            isDefaultGateway: true
            hairpinMode: true
            ipam: {type: host-local, subnet: {{ kubernetes.node.pod_subnet | json }}}
          - type: portmap
            capabilities: {portMappings: true}

{%- if (members.values() | map(attribute='pod_subnet') | list).count(kubernetes.node.pod_subnet) > 1 %}
  {{- raise('another node has the kubernetes_pod_subnet %s too' % kubernetes.node.pod_subnet) }}
{%- endif %}
{%- set peers = {} %}
{%- for name, member in members | dictsort if name != grains.id %}
  {%- do peers.update({member.pod_subnet: member.address}) %}
{%- endfor %}
{{ script('pod-routes', {'peers': peers, 'subnet': kubernetes.node.pod_subnet, 'cidr': network.pod_cidr}) }}

pod_routes_unit:
  file.managed:
    - name: /etc/systemd/system/pod-routes.service
    - source: salt://kubernetes/files/pod-routes.service
    - mode: '0644'

pod_routes_service:
  service.running:
    - name: pod-routes
    - enable: true
    - reload: true
    - require:
      - pkg: network_packages
    - watch:
      - file: pod-routes_binary
      - file: pod_routes_unit

{%- else %}

cni_config:
  file.absent:
    - name: /etc/cni/net.d/10-pods.conflist

pod_routes_service:
  service.dead:
    - name: pod-routes
    - enable: false

{%- endif %}
