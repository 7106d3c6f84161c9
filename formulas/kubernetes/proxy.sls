{%- from 'kubernetes/map.jinja' import kubernetes, client_settings, is_control_plane, node_name with context %}
{%- from 'kubernetes/macros.jinja' import program, daemon, certificate, kubeconfig with context %}

include:
  - .kubelet

{{ program('kube-proxy') }}

{%- if is_control_plane %}
{{ certificate('kube-proxy', 'system:kube-proxy') }}
{{ kubeconfig('kube-proxy') }}
{%- set credentials = ['kube-proxy_certificate', 'kube-proxy_kubeconfig'] %}
{%- else %}
{#- On a worker it shares the certificate that the kubelet keeps fresh, so no other key has to travel. #}
{%- set pem = '/var/lib/kubelet/pki/kubelet-client-current.pem' %}
{{ kubeconfig('kube-proxy', {'client-certificate': pem, 'client-key': pem}) }}
{%- set credentials = ['kube-proxy_kubeconfig'] %}
{%- endif %}

{%- load_yaml as flags %}
kubeconfig: /etc/kubernetes/kube-proxy.conf
hostname-override: {{ node_name | json }}
cluster-cidr: {{ kubernetes.network.pod_cidr | json }}
{%- endload %}
{{ daemon('kube-proxy', flags, kubernetes.proxy.flags, watch=credentials + ['ca_certificate'],
          require=['kubelet_registered'], after=['kubelet'], settings=client_settings) }}
