classes:
  - web
parameters:
  _param:
    web_port: 8081
