# What only a control-plane node has.
classes:
  - service.kubernetes.common
parameters:
  kubernetes:
    downloads:
      etcd:
        version: ${_param:kubernetes_etcd_version}
        source: ${_param:kubernetes_etcd_repository}/v{version}/etcd-v{version}-linux-{arch}.tar.gz
        hash: ${_param:kubernetes_etcd_repository}/v{version}/SHA256SUMS
      kube-apiserver:
        version: ${_param:kubernetes_version}
        source: ${_param:kubernetes_binaries}/kube-apiserver
      kube-controller-manager:
        version: ${_param:kubernetes_version}
        source: ${_param:kubernetes_binaries}/kube-controller-manager
      kube-scheduler:
        version: ${_param:kubernetes_version}
        source: ${_param:kubernetes_binaries}/kube-scheduler
    control_plane:
      enabled: true
      certificates:
        days_valid: ${_param:kubernetes_certificate_days}
        days_remaining: ${_param:kubernetes_certificate_renewal_days}
      backup:
        folder: ${_param:kubernetes_backup_folder}
        calendar: ${_param:kubernetes_backup_calendar}
        keep: ${_param:kubernetes_backup_keep}
      encryption_key: ${_param:kubernetes_encryption_key}
      # These rules of the audit policy come before the formula's own.
      audit: {rules: []}
      etcd: {flags: {}}
      apiserver: {flags: {}}
      controller_manager: {flags: {}}
      scheduler: {flags: {}}
      # An add-on is `objects`, or a `source` with its `hash`, or a `template` (by default files/addons/NAME.yaml).
      addons:
        access: {}
        network_check:
          enabled: ${_param:kubernetes_check_enabled}
        dns:
          enabled: ${_param:kubernetes_dns_enabled}
          image: ${_param:kubernetes_dns_image}
          upstream: ${_param:kubernetes_dns_upstream}
        dns_autoscaler:
          enabled: ${_param:kubernetes_dns_autoscaler_enabled}
          image: ${_param:kubernetes_dns_autoscaler_image}
          linear: {coresPerReplica: 256, nodesPerReplica: 16, preventSinglePointFailure: true, includeUnschedulableNodes: true}
        dashboard:
          enabled: ${_param:kubernetes_dashboard_enabled}
          image: ${_param:kubernetes_dashboard_image}
