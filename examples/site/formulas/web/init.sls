nginx:
  pkg.installed: []
  service.running:
    - enable: true
    - watch:
      - file: site_config

site_config:
  file.managed:
    - name: /etc/nginx/conf.d/site.conf
    - source: salt://web/site.conf
    - template: jinja
    - makedirs: true
    - require:
      - pkg: nginx
