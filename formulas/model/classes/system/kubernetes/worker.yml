# A worker of a cluster.
classes:
  - system.kubernetes.common
  - service.kubernetes.member
parameters:
  _param:
    kubernetes_role: worker
  gosalt:
    stage: 2
    ssh:
      host: ${_param:kubernetes_node_address}
