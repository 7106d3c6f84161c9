classes:
  - cluster.ha.worker
parameters:
  _param:
    kubernetes_node_address: 192.0.2.22
    kubernetes_node_number: 22
