# A node's name is that of its file, and the host that ssh connects to. If you rename it, do so in tests/ too.
classes:
  - common
  - web
parameters:
  _param:
    web_server_name: www.example.org
