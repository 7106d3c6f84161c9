{#- Refuses the run, before any change, where it would harm this cluster or another. #}
{%- from 'kubernetes/map.jinja' import kubernetes, control_plane, is_control_plane, step with context %}
{%- from 'kubernetes/versions.jinja' import installed, version, minor with context %}
{%- from 'kubernetes/skew.jinja' import skew with context %}
{%- from 'kubernetes/keys.jinja' import outdated with context %}
{%- from 'kubernetes/macros.jinja' import refuse with context %}
{%- set found = {'ports': [], 'files': [], 'versions': []} %}

{#- Apart from the rest, which rests on commands: validate reports only a certain fault as an error. #}
{%- if skew %}
  {{- raise(skew | join('; ') ~ ' (check: versions)') }}
{%- endif %}

{#- What a service needs for itself counts only until the formula has set it up. #}
{%- load_yaml as services %}
kubelet: {ports: [10248, 10250], files: [/var/lib/kubelet/config.yaml, /var/lib/rancher/k3s, /var/lib/rancher/rke2, /var/lib/k0s]}
kube-proxy: {ports: [10249, 10256]}
{%- if is_control_plane %}
etcd: {ports: [2379, 2380], files: [/var/lib/etcd/member]}
kube-apiserver: {ports: [6443], files: [/etc/kubernetes/manifests/kube-apiserver.yaml]}
kube-controller-manager: {ports: [10257]}
kube-scheduler: {ports: [10259]}
{%- endif %}
{%- endload %}
{%- for name, needs in services | dictsort
    if not salt['file.search']('/etc/systemd/system/%s.service' % name, 'Managed by gosalt', ignore_if_missing=true) %}
  {%- set listening = salt['cmd.shell']('cat /proc/net/tcp* | awk \'$4 == "0A" { sub(/.*:/, "", $2); print $2 }\'').split() %}
  {%- for port in needs.ports if '%04X' % port in listening %}
    {%- do found.ports.append('port %d, which %s needs, is in use' % (port, name)) %}
  {%- endfor %}
  {%- for path in needs.get('files', []) if salt['file.file_exists'](path) or salt['file.directory_exists'](path) %}
    {%- do found.files.append('%s belongs to another cluster: move it away' % path) %}
  {%- endfor %}
{%- endfor %}

{#- The model may be right, and the control plane not have followed it yet. In a preview it never has. #}
{%- if not is_control_plane and installed.get('kubelet', version) != version and not opts.get('test') %}
  {%- set answer = salt['cmd.run_stdout']('kubectl --kubeconfig /etc/kubernetes/kubelet.conf --request-timeout 10s get --raw /version') %}
  {%- for served in answer | regex_search('"minor": *"([0-9]+)') or [] if served | int < minor %}
    {%- do found.versions.append('the API server still runs 1.%s: upgrade the control plane first' % served) %}
  {%- endfor %}
{%- endif %}

{{- refuse(found) }}
{%- if salt['file.file_exists']('/var/lib/kubernetes/removed') %}
  {{- raise('this node was removed from its cluster: delete its file, or run gosalt orchestrate kubernetes.add') }}
{%- endif %}

{#- A state, since new keys are no fault of the model. #}
{%- if outdated and 'rotation' not in step %}
keys_are_the_models:
  test.fail_without_changes:
    - comment: >-
        The model's keys are not those in {{ outdated | join(', ') }}.
        If they are this cluster's new ones, run gosalt orchestrate kubernetes.rotate.
    - order: first
    - failhard: true
{%- endif %}

{%- if is_control_plane and control_plane and control_plane | length is even %}
control_plane_is_odd:
  test.configurable_test_state:
    - changes: false
    - warnings: {{ ['%d control-plane nodes survive no more failures than %d: keep an odd number' % (control_plane | length, control_plane | length - 1)] | json }}
{%- endif %}
