# A node that is a whole cluster. It makes its own keys, and finds its own address unless it is given one.
classes:
  - system.kubernetes.common
  - service.kubernetes.control_plane
parameters:
  _param:
    kubernetes_node_number: 0
    kubernetes_node_address: ''
    kubernetes_api_address: ${_param:kubernetes_node_address}
