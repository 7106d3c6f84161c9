# A worker of a cluster.
classes:
  - system.kubernetes.common
  - service.kubernetes.member
parameters:
  _param:
    kubernetes_role: worker
    # All nodes must agree, so a cluster whose class names no version stays at this one.
    kubernetes_version: 1.34.3
  gosalt:
    stage: 2
    ssh:
      host: ${_param:kubernetes_node_address}
