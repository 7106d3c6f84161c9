{#- Whatever runs kubectl requires it and never watches it, so a new version restarts nothing. #}
{%- from 'kubernetes/macros.jinja' import program with context %}

{{ program('kubectl') }}
