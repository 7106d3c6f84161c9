{%- set group = 'www-data' if grains.os_family == 'Debian' else 'nginx' %}

web_package:
  pkg.installed:
    - name: nginx

web_page:
  file.managed:
    - name: /srv/web/index.html
    - contents: {{ ('Hello from ' ~ grains.id) | json }}
    - makedirs: true

web_logins:
  file.managed:
    - name: /etc/nginx/web.logins
    - contents: {{ ('admin:{PLAIN}' ~ pillar.web.admin_password) | json }}
    - group: {{ group }}
    - mode: '0640'
    - require:
      - pkg: web_package

web_config:
  file.managed:
    - name: /etc/nginx/conf.d/web.conf
    - source: salt://web/files/web.conf
    - template: jinja
    - require:
      - pkg: web_package

web_service:
  service.running:
    - name: nginx
    - enable: true
    - reload: true
    - watch:
      - file: web_config
