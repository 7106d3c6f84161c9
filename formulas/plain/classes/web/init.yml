# A web server. A node sets its own values under _param.
classes:
  - web.secrets
applications:
  - web
parameters:
  _param:
    web_server_name: ${_reclass_:name:full}
    web_port: 80
  web:
    server_name: ${_param:web_server_name}
    port: ${_param:web_port}
    admin_password: ${_param:web_admin_password}
