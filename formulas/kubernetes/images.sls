{#- Images that are pulled ahead of their pods, and the further names that they get. #}
{%- from 'kubernetes/map.jinja' import kubernetes, runtime_endpoint with context %}
{%- from 'kubernetes/versions.jinja' import pause_image with context %}
{%- from 'kubernetes/macros.jinja' import program with context %}

{%- if kubernetes.runtime == 'docker' %}
{%- set client, needs = 'docker', ['docker_service'] %}
include:
  - .docker
{%- else %}
{#- The kubelet sees only the images of the namespace k8s.io. #}
{%- set client = 'nerdctl --address %s --namespace k8s.io' % (runtime_endpoint | quote) %}
{%- set needs = ['containerd_service', 'nerdctl_binary'] %}
include:
  - .containerd

{{ program('nerdctl', members=['nerdctl']) }}
{%- endif %}

{%- macro identify(image) -%}
{{ client }} image inspect --format {{ '{{.ID}}' | quote }} -- {{ image | quote }}
{%- endmacro %}

{%- for name, image in dict({'pause': {'source': pause_image}}, **kubernetes.images) | dictsort %}

image_{{ name }}:
  cmd.run:
    - name: {{ '%s pull --quiet -- %s' | format(client, image.source | quote) | json }}
    - unless: {{ identify(image.source) | json }}
    - require: {{ needs | json }}

{%- for tag in image.get('tags', []) %}

image_{{ name }}_tag_{{ loop.index }}:
  cmd.run:
    - name: {{ '%s tag -- %s %s' | format(client, image.source | quote, tag | quote) | json }}
    - unless: {{ 'id=$(%s) && test "$id" = "$(%s)"' | format(identify(tag), identify(image.source)) | json }}
    - require:
      - cmd: image_{{ name }}
{%- endfor %}
{%- endfor %}
