# A control-plane node of a cluster: the only kind of node that holds the cluster's keys.
classes:
  - service.kubernetes.member
  - service.kubernetes.control_plane
parameters:
  kubernetes:
    pki:
      ca:
        private_key: ${_param:kubernetes_ca_private_key}
      etcd-ca:
        certificate: ${_param:kubernetes_etcd_ca_certificate}
        private_key: ${_param:kubernetes_etcd_ca_private_key}
      front-proxy-ca:
        certificate: ${_param:kubernetes_front_proxy_ca_certificate}
        private_key: ${_param:kubernetes_front_proxy_ca_private_key}
      service-account:
        private_key: ${_param:kubernetes_service_account_private_key}
    control_plane:
      vip:
        enabled: ${_param:kubernetes_vip_enabled}
        interface: ${_param:kubernetes_vip_interface}
        router_id: ${_param:kubernetes_vip_router_id}
      addons:
        bootstrap:
          enabled: ${_param:kubernetes_bootstrap_enabled}
          show_changes: false
          hours: ${_param:kubernetes_bootstrap_hours}
