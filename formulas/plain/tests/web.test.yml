defaults:
  node: web1

serves its name on port 80:
  expect:
    order: [web_package, web_config, web_service]
    files:
      /etc/nginx/conf.d/web.conf: {contains: [listen 80;, server_name www.example.org;]}
      /etc/nginx/web.logins: {mode: '0640'}
    services: {nginx: [running, enabled]}

takes another port:
  set: {_param: {web_port: 8080}}
  expect:
    files:
      /etc/nginx/conf.d/web.conf: {contains: listen 8080;}
