{#- The controller manager and the scheduler. In a cluster, each elects one leader. #}
{%- from 'kubernetes/map.jinja' import kubernetes, pki with context %}
{%- from 'kubernetes/macros.jinja' import program, daemon, certificate, kubeconfig with context %}

include:
  - .apiserver

{%- macro controller(name, overrides, own_flags={}, watch=[]) %}
{%- load_yaml as flags %}
kubeconfig: /etc/kubernetes/{{ name }}.conf
authentication-kubeconfig: /etc/kubernetes/{{ name }}.conf
authorization-kubeconfig: /etc/kubernetes/{{ name }}.conf
bind-address: 127.0.0.1
profiling: false
{%- endload %}
{{ program(name) }}
{{ certificate(name, 'system:' ~ name) }}
{{ kubeconfig(name) }}
{{ daemon(name, dict(flags, **own_flags), overrides, watch=[name ~ '_certificate', name ~ '_kubeconfig'] + watch,
          require=['apiserver_ready'], after=['kube-apiserver']) }}
{%- endmacro %}

{%- load_yaml as manager_flags %}
use-service-account-credentials: true
service-account-private-key-file: {{ pki }}/service-account.key
root-ca-file: {{ pki }}/ca.crt
cluster-signing-cert-file: {{ pki }}/signer.crt
cluster-signing-key-file: {{ pki }}/ca.key
cluster-signing-duration: {{ kubernetes.control_plane.certificates.days_valid * 24 }}h
service-cluster-ip-range: {{ kubernetes.network.service_cidr | json }}
cluster-cidr: {{ kubernetes.network.pod_cidr | json }}
# The built-in pod network takes each node's subnet from the model; an add-on asks Kubernetes.
allocate-node-cidrs: {{ not kubernetes.network.enabled }}
{%- endload %}
{{ controller('kube-controller-manager', kubernetes.control_plane.controller_manager.flags, manager_flags,
              watch=['ca_certificate', 'signer_certificate', 'service-account_key']) }}

{{ controller('kube-scheduler', kubernetes.control_plane.scheduler.flags) }}
