{#- Each add-on that is switched on is a file of one folder, and the cluster follows that folder. #}
{%- from 'kubernetes/map.jinja' import kubernetes with context %}
{%- from 'kubernetes/macros.jinja' import script with context %}
{%- set addons = {} %}
{%- for name, addon in kubernetes.control_plane.addons | dictsort if addon.get('enabled', true) %}
  {%- do addons.update({'addon_' ~ name: dict(addon, name=name)}) %}
{%- endfor %}

include:
  - .apiserver

{%- for id, addon in addons | dictsort %}

{{ id }}:
  file.managed:
    - name: /etc/kubernetes/addons/{{ addon.name }}.yaml
    - mode: '0600'
    - makedirs: true
    - show_changes: {{ addon.get('show_changes', true) | json }}
    {%- if 'objects' in addon %}
    - contents: {{ {'apiVersion': 'v1', 'kind': 'List', 'items': addon.objects} | json(indent=2) | json }}
    {%- elif 'source' in addon %}
    - source: {{ addon.source | json }}
    - source_hash: {{ addon.get('hash', '') | json }}
    {%- else %}
    - source: {{ addon.get('template', 'salt://kubernetes/files/addons/%s.yaml' % addon.name) | json }}
    - template: jinja
    - context:
        addon: {{ addon | json }}
    {%- endif %}
    - require:
      - file: pki_folder
{%- endfor %}

addons_folder:
  file.directory:
    - name: /etc/kubernetes/addons
    - mode: '0700'
    - clean: true
    - require:
      {%- for id in addons | sort %}
      - file: {{ id }}
      {%- endfor %}

{{ script('kubernetes-addons') }}

addons_applied:
  cmd.run:
    - name: /usr/local/bin/kubernetes-addons
    - require:
      - file: kubernetes-addons_binary
      - cmd: apiserver_ready
    - onchanges: {{ (['addons_folder'] + addons | sort) | json }}
