{#- What keeps a control-plane node going between runs, and lets people in. #}
{%- from 'kubernetes/map.jinja' import kubernetes with context %}
{%- from 'kubernetes/macros.jinja' import script, timer with context %}
{%- set certificates = kubernetes.control_plane.certificates %}

include:
  - kubernetes.openssl
  - .apiserver

{{ timer('kubernetes-backup', 'kubernetes-etcd snapshot', kubernetes.control_plane.backup.calendar,
         ['kubernetes-etcd_binary', 'etcdctl_binary', 'apiserver_ready']) }}

{{ script('kubernetes-renew') }}
{{ timer('kubernetes-renew', 'kubernetes-renew %s %s' % (certificates.days_remaining, certificates.days_valid), 'daily',
         ['kubernetes-renew_binary', 'openssl_package']) }}

{%- from 'kubernetes/names.jinja' import server_names with context %}
{%- set address = kubernetes.api.address or (server_names | last).split(':', 1)[1] %}
{{ script('kubernetes-kubeconfig', {'server': 'https://%s:6443' % address}) }}
