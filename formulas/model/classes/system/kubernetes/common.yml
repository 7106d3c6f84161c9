# The system level: every default, once. A cluster overrides what it needs, and the rest follows.
classes:
  - service.kubernetes.common
parameters:
  _param:
    # containerd, docker, or crio (which is containerd with nerdctl).
    kubernetes_container_runtime: containerd
    # A package to install in place of the download, such as containerd.io.
    kubernetes_containerd_package: ''
    kubernetes_docker_package: docker.io
    kubernetes_cgroup_driver: systemd
    # Pods get no swap either way.
    kubelet_fail_on_swap: false

    # Checks before the first change to pass over: any of swap, cgroups, ports, files and versions.
    kubernetes_preflight_ignore: []

    # Versions, with or without a leading v. Without one for Kubernetes, a node keeps all that it has, and a new node
    # gets the default. With one, the empty ones follow it. See the formula's metadata/service/releases.yml.
    kubernetes_version: ''
    kubectl_version: ${_param:kubernetes_version}
    kubernetes_etcd_version: ''
    kubernetes_containerd_version: ''
    kubernetes_runc_version: ''
    kubernetes_crictl_version: ''
    kubernetes_nerdctl_version: ''
    kubernetes_cri_dockerd_version: 0.3.24
    # cri-dockerd publishes no checksums. These are the ones that Kubespray records for that version.
    kubernetes_cri_dockerd_hashes:
      amd64: sha256=dd4b7f514c248a3aaca398f467430a4c58aae9a77ea8b96a2f5b5d6fba0948d1
      arm64: sha256=c783a03735887c4a8fc894bd4cf7a1c0defef3ecf50a4d79ff31eed45c26b17e

    # Downloads. With the prefix https://mirror.example/, all come from folders named after their hosts.
    kubernetes_download_prefix: https://
    kubernetes_repository: ${_param:kubernetes_download_prefix}dl.k8s.io/release
    kubernetes_binaries: ${_param:kubernetes_repository}/v{version}/bin/linux/{arch}
    kubernetes_github: ${_param:kubernetes_download_prefix}github.com
    kubernetes_etcd_repository: ${_param:kubernetes_github}/etcd-io/etcd/releases/download
    kubernetes_containerd_repository: ${_param:kubernetes_github}/containerd/containerd/releases/download
    kubernetes_runc_repository: ${_param:kubernetes_github}/opencontainers/runc/releases/download
    kubernetes_crictl_repository: ${_param:kubernetes_github}/kubernetes-sigs/cri-tools/releases/download
    kubernetes_nerdctl_repository: ${_param:kubernetes_github}/containerd/nerdctl/releases/download
    kubernetes_cri_dockerd_repository: ${_param:kubernetes_github}/Mirantis/cri-dockerd/releases/download

    # Images. {version} is the one that goes with Kubernetes.
    kubernetes_image_registry: registry.k8s.io
    kubernetes_dashboard_registry: ghcr.io
    kubernetes_pause_image: ${_param:kubernetes_image_registry}/pause:{version}
    kubernetes_dns_image: ${_param:kubernetes_image_registry}/coredns/coredns:v{version}
    kubernetes_dns_autoscaler_image: ${_param:kubernetes_image_registry}/cpa/cluster-proportional-autoscaler:v1.9.0
    kubernetes_dashboard_image: ${_param:kubernetes_dashboard_registry}/headlamp-k8s/headlamp:v0.39.0

    # Switches.
    kubernetes_pod_network_enabled: true
    kubernetes_dns_enabled: true
    kubernetes_dns_autoscaler_enabled: ${_param:kubernetes_dns_enabled}
    kubernetes_dashboard_enabled: false
    kubernetes_bootstrap_enabled: true
    kubernetes_vip_enabled: true
    # A run ends by checking that a pod of the node reaches a Service.
    kubernetes_check_enabled: ${_param:kubernetes_pod_network_enabled}

    # The network. Services take their addresses from one /16, and pods from another.
    kubernetes_cluster_domain: cluster.local
    kubernetes_dns_upstream: /etc/resolv.conf
    kubernetes_pod_prefix: '10.244'
    kubernetes_pod_cidr: ${_param:kubernetes_pod_prefix}.0.0/16
    kubernetes_pod_subnet: ${_param:kubernetes_pod_prefix}.${_param:kubernetes_node_number}.0/24
    kubernetes_service_prefix: '10.96'
    kubernetes_service_cidr: ${_param:kubernetes_service_prefix}.0.0/16
    kubernetes_api_service_address: ${_param:kubernetes_service_prefix}.0.1
    kubernetes_dns_service_address: ${_param:kubernetes_service_prefix}.0.10
    kubernetes_vip_interface: eth0
    kubernetes_vip_router_id: 64

    # A timer, and any run, issues a certificate anew once fewer than the renewal days are left.
    kubernetes_certificate_days: 365
    kubernetes_certificate_renewal_days: 180
    # How long the bootstrap token works after a worker has been added to the model.
    kubernetes_bootstrap_hours: 24
    # Encrypts Secrets: 32 random bytes in base64. A new node that is a whole cluster makes its own.
    kubernetes_encryption_key: ''

    # Snapshots of etcd, on each control-plane node. The calendar is systemd's.
    kubernetes_backup_folder: /var/backups/etcd
    kubernetes_backup_calendar: '00/6:00'
    kubernetes_backup_keep: 28
