# The cluster level: what all nodes of this cluster share.
# Override any _param of classes/system/kubernetes/common.yml here.
classes:
  - cluster.ha.join
parameters:
  _param:
    kubernetes_cluster_name: ha
    # After a change: gosalt orchestrate kubernetes.upgrade
    kubernetes_version: 1.36.4
    # A free address on the nodes' network, and the interface on which a control-plane node takes it.
    kubernetes_api_address: 192.0.2.10
    kubernetes_vip_interface: eth0

    kubernetes_container_runtime: containerd
    kubernetes_dns_enabled: true
    kubernetes_dashboard_enabled: false
