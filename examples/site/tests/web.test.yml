serves on port 8080:
  node: web1
  expect:
    files:
      /etc/nginx/conf.d/site.conf: {contains: listen 8080;}
    services: {nginx: [running, enabled]}

restarts nginx for a new port:
  node: web1
  before: {set: {_param: {web_port: 80}}}
  expect: {restarts: [nginx]}
