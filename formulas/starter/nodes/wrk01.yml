classes:
  - cluster.ha.worker
parameters:
  _param:
    kubernetes_node_address: 192.0.2.21
    kubernetes_node_number: 21
