{#- The cluster's one address, which keepalived moves to a node whose API server is ready. #}
{%- from 'kubernetes/map.jinja' import kubernetes with context %}
{%- from 'kubernetes/macros.jinja' import certificate with context %}

{%- if kubernetes.control_plane.vip.enabled %}
include:
  - kubernetes.pki

{#- Even /readyz wants a known user. This one may do nothing else. #}
{{ certificate('health', 'health-check') }}

vip_packages:
  pkg.installed:
    - pkgs: [curl, keepalived]

vip_config:
  file.managed:
    - name: /etc/keepalived/keepalived.conf
    - source: salt://kubernetes/files/keepalived.conf
    - template: jinja
    - mode: '0644'
    - makedirs: true
    - require:
      - pkg: vip_packages

vip_service:
  service.running:
    - name: keepalived
    - enable: true
    - reload: true
    - require:
      - x509: health_certificate
    - watch:
      - file: vip_config

{%- else %}

{#- Only a keepalived that this formula set up is stopped. #}
vip_service:
  service.dead:
    - name: keepalived
    - enable: false
    - onlyif:
      - fun: file.search
        args: [/etc/keepalived/keepalived.conf, vrrp_instance kubernetes_api]
        ignore_if_missing: true

{%- endif %}
