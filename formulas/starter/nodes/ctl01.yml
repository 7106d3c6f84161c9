classes:
  - cluster.ha.control_plane
parameters:
  _param:
    kubernetes_node_address: 192.0.2.11
    kubernetes_node_number: 11
