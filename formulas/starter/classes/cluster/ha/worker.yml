classes:
  - system.kubernetes.worker
  - cluster.ha
