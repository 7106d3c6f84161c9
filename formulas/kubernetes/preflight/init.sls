{#- Refuses the run, before any change, on a machine where the kubelet would not start. #}
{%- from 'kubernetes/map.jinja' import kubernetes with context %}
{%- from 'kubernetes/versions.jinja' import version, minor with context %}
{%- from 'kubernetes/macros.jinja' import refuse with context %}
{%- set config = kubernetes.kubelet.config %}
{%- set found = {'swap': [], 'cgroups': []} %}

{%- if config.failSwapOn and salt['cmd.run_stdout']('tail -n +2 /proc/swaps') %}
  {%- do found.swap.append('swap is on: turn it off, or set kubelet_fail_on_swap to false') %}
{%- endif %}

{%- set cgroups = salt['cmd.run_stdout']('stat --file-system --format %T /sys/fs/cgroup') %}
{%- if cgroups == 'tmpfs' and config.get('failCgroupV1', minor >= 35) %}
  {%- do found.cgroups.append('Kubernetes %s needs cgroup v2: boot with systemd.unified_cgroup_hierarchy=1' % version) %}
{%- elif cgroups == 'cgroup2fs' and config.get('cgroupsPerQOS', true) %}
  {%- set controllers = salt['cmd.run_stdout']('cat /sys/fs/cgroup/cgroup.controllers').split() %}
  {%- for controller in ['cpu', 'cpuset', 'memory', 'pids'] if controller not in controllers %}
    {%- do found.cgroups.append('the kernel has no %s controller' % controller) %}
  {%- endfor %}
{%- endif %}

{{- refuse(found) }}

include:
  - .cluster
