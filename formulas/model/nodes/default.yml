classes:
  - cluster.single
