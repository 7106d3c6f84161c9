{#- What the node trusts. A cluster's authorities come from the pillar; a single node makes its own.
    Without `overwrite`, these states fail on the keys of another installer, such as kubeadm, and leave them alone. #}
{%- from 'kubernetes/map.jinja' import kubernetes, is_control_plane, pki, step with context %}
{%- from 'kubernetes/keys.jinja' import rings with context %}

include:
  - .preflight.cluster

pki_folder:
  file.directory:
    - name: {{ pki }}
    - mode: '0755'
    - makedirs: true

{%- macro key(name, algo, keysize, text, require) %}
{{ name }}_key:
  {%- if kubernetes.members %}
  x509.pem_managed:
    - text: {{ text | json }}
  {%- else %}
  x509.private_key_managed:
    - algo: {{ algo }}
    - keysize: {{ keysize }}
  {%- endif %}
    - name: {{ pki }}/{{ name }}.key
    - mode: '0600'
    - require: [{{ require }}]
{%- endmacro %}

{#- etcd and the aggregation layer trust any certificate of their authority, so they share none with the nodes. #}
{%- for name in ['ca', 'etcd-ca', 'front-proxy-ca'] if is_control_plane or name == 'ca' %}
{#- The key comes first, so that another installer's certificate stays. A rotation that is resumed goes by the certificate. #}
{%- set key_first = is_control_plane and 'rotation' not in step %}
{%- if is_control_plane %}
{%- set text = kubernetes.pki[name].private_key if name in rings and rings[name].signs else '%s/%s.key' % (pki, name) %}
{{ key(name, 'ec', 256, text, 'pki_folder' if key_first else name ~ '_certificate') }}
{%- endif %}

{{ name }}_certificate:
  {%- if kubernetes.members %}
  x509.pem_managed:
    - text: {{ rings[name].blocks | join('\n') | json }}
    - require:
      - {{ 'x509: ' ~ name ~ '_key' if key_first else 'file: pki_folder' }}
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
{{ key('service-account', 'rsa', 2048, rings['service-account'].blocks | join('\n') if rings else none, 'pki_folder') }}

{#- The controller manager signs with a file of just one certificate. #}
signer_certificate:
  x509.pem_managed:
    - name: {{ pki }}/signer.crt
    - text: {{ (rings.ca.blocks[0] if rings else pki ~ '/ca.crt') | json }}
    - mode: '0644'
    - require:
      - x509: ca_certificate
{%- endif %}
