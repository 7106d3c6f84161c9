{#- Docker, which the kubelet reaches through cri-dockerd. #}
{%- from 'kubernetes/map.jinja' import kubernetes, runtime_endpoint with context %}
{%- from 'kubernetes/versions.jinja' import pause_image with context %}
{%- from 'kubernetes/macros.jinja' import program, daemon, spare with context %}
{{- spare(['docker-ce', 'moby-engine'], kubernetes.docker.package, 'kubernetes_docker_package') }}

{#- Written before the package starts Docker, whose own network would drop the traffic between pods. #}
docker_config:
  file.serialize:
    - name: /etc/docker/daemon.json
    - serializer: json
    - dataset: {{ kubernetes.docker.config | json }}
    - mode: '0644'
    - makedirs: true

docker_package:
  pkg.installed:
    - name: {{ kubernetes.docker.package | json }}
    - allow_removals: false
    - require:
      - file: docker_config

docker_service:
  service.running:
    - name: docker
    - enable: true
    - require:
      - pkg: docker_package
    - watch:
      - file: docker_config

{#- cri-dockerd would only log this and exit. #}
docker_recent:
  cmd.run:
    - name: >-
        dpkg --compare-versions "$(docker version --format {{ '{{.Server.APIVersion}}' | quote }})" ge 1.42 ||
        { echo 'cri-dockerd needs Docker 23 or later: set kubernetes_docker_package' >&2; exit 1; }
    - stateful: true
    - onchanges:
      - pkg: docker_package
      - service: docker_service

{{ program('cri-dockerd', members=['cri-dockerd'], strip=1) }}

{%- load_yaml as flags %}
container-runtime-endpoint: {{ runtime_endpoint }}
network-plugin: cni
pod-infra-container-image: {{ pause_image | json }}
{%- endload %}
{{ daemon('cri-dockerd', flags, kubernetes.docker.flags, require=['docker_recent'], after=['docker']) }}
