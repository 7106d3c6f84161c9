{#- What the node trusts. A cluster's authorities come from the pillar; a single node makes its own.
    Without `overwrite`, these states fail on the keys of another installer, such as kubeadm, and leave them alone. #}
{%- from 'kubernetes/map.jinja' import kubernetes, is_control_plane, pki with context %}

pki_folder:
  file.directory:
    - name: {{ pki }}
    - mode: '0755'
    - makedirs: true

{%- macro key(name, algo, keysize) %}
{{ name }}_key:
  {%- if kubernetes.members %}
  x509.pem_managed:
    - text: {{ kubernetes.pki[name].private_key | json }}
  {%- else %}
  x509.private_key_managed:
    - algo: {{ algo }}
    - keysize: {{ keysize }}
  {%- endif %}
    - name: {{ pki }}/{{ name }}.key
    - mode: '0600'
    - require:
      - file: pki_folder
{%- endmacro %}

{#- etcd and the aggregation layer trust any certificate of their authority, so they share none with the nodes. #}
{%- for name in ['ca', 'etcd-ca', 'front-proxy-ca'] if is_control_plane or name == 'ca' %}
{%- if is_control_plane %}
{{ key(name, 'ec', 256) }}
{%- endif %}

{{ name }}_certificate:
  {%- if kubernetes.members %}
  x509.pem_managed:
    - text: {{ kubernetes.pki[name].certificate | json }}
    - require:
      - {{ 'x509: ' ~ name ~ '_key' if is_control_plane else 'file: pki_folder' }}
  {%- else %}
  x509.certificate_managed:
    - signing_private_key: {{ pki }}/{{ name }}.key
    - CN: kubernetes-{{ name }}
    - basicConstraints: critical, CA:true
    - keyUsage: critical, keyCertSign, cRLSign
    - subjectKeyIdentifier: hash
    - days_valid: 3650
    - days_remaining: 730
    - require:
      - x509: {{ name }}_key
  {%- endif %}
    - name: {{ pki }}/{{ name }}.crt
    - mode: '0644'
{%- endfor %}

{%- if is_control_plane %}
{#- RSA, since the API server finds no public key in an elliptic one of this format. #}
{{ key('service-account', 'rsa', 2048) }}
{%- endif %}
