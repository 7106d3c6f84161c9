{#- The keys with which the API server encrypts Secrets before they reach etcd. #}
{%- from 'kubernetes/keys.jinja' import encryption with context %}

include:
  - kubernetes.pki

{%- set own_key = [{'secretbox': {'keys': [{'name': 'node', 'secret': '%s'}]}}, {'identity': {}}] %}
{%- set config = {
  'apiVersion': 'apiserver.config.k8s.io/v1',
  'kind': 'EncryptionConfiguration',
  'resources': [{'resources': ['secrets'], 'providers': encryption.get('providers', own_key)}],
} %}

encryption_config:
{%- if 'providers' in encryption %}
  file.serialize:
    - name: {{ encryption.path }}
    - serializer: json
    - dataset: {{ config | json }}
    - mode: '0600'
    - show_changes: false
{%- elif encryption.exists %}
  {#- It stays managed, so that it is never pruned. #}
  file.managed:
    - name: {{ encryption.path }}
    - mode: '0600'
    - replace: false
{%- elif encryption.enabled %}
  cmd.run:
    - name: |
        set -e
        key=$(head -c 32 /dev/urandom | base64)
        printf {{ config | json | quote }} "$key" >{{ encryption.path }}.new
        sync {{ encryption.path }}.new
        mv {{ encryption.path }}.new {{ encryption.path }}
    - umask: '077'
    - creates: {{ encryption.path }}
{%- else %}
  test.nop:
{%- endif %}
    - require:
      - file: pki_folder
