# A node of a cluster. Each exports where it is, so a new node's file is all that the others need.
classes:
  - service.kubernetes.common
exports:
  kubernetes_cluster: ${_param:kubernetes_cluster_name}
  kubernetes_member:
    role: ${_param:kubernetes_role}
    address: ${_param:kubernetes_node_address}
    pod_subnet: ${_param:kubernetes_pod_subnet}
    version: ${_param:kubernetes_version}
parameters:
  kubernetes:
    cluster: ${_param:kubernetes_cluster_name}
    members: $[ exports:kubernetes_member if exports:kubernetes_cluster == self:_param:kubernetes_cluster_name ]
    pki:
      ca:
        certificate: ${_param:kubernetes_ca_certificate}
    bootstrap:
      id: ${_param:kubernetes_bootstrap_id}
      secret: ${_param:kubernetes_bootstrap_secret}
