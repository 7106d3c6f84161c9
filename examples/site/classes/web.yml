applications:
  - web
parameters:
  _param:
    web_port: 8080
  web:
    port: ${_param:web_port}
