classes:
  - web
