{#- What pods need from the kernel, now and after a reboot. #}
{%- from 'kubernetes/map.jinja' import kubernetes with context %}

{%- if kubernetes.kernel.modules %}
kernel_modules:
  kmod.present:
    - mods: {{ kubernetes.kernel.modules | json }}
    - persist: true
{%- endif %}

{%- for key, value in kubernetes.kernel.sysctl | dictsort %}

sysctl_{{ key }}:
  sysctl.present:
    - name: {{ key }}
    - value: {{ value | json }}
    - config: /etc/sysctl.d/90-kubernetes.conf
{%- endfor %}
