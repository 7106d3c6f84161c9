# The service level says what the formula reads, and takes each value from a _param of the levels above.
# This class is what every node has. Each `flags`, `config`, `cri` and `runc` is free-form, at any level.
classes:
  - service.kubernetes.releases
applications:
  - kubernetes
parameters:
  kubernetes:
    version: ${_param:kubernetes_version}
    node:
      address: ${_param:kubernetes_node_address}
      pod_subnet: ${_param:kubernetes_pod_subnet}
    api:
      address: ${_param:kubernetes_api_address}
      # Further names and addresses for its certificate.
      names: []
    # The class `member` fills these two. Without it the node is on its own.
    members: {}
    pki: {}
    # How long a run waits for the API server, for the node to join, and for a pod to reach a Service.
    patience: {attempts: 100, interval: 3}
    preflight:
      ignore: ${_param:kubernetes_preflight_ignore}
    check:
      enabled: ${_param:kubernetes_check_enabled}

    # A download is checked against its `hashes:ARCH`, else its entry in `digests`, else its `hash`, else {source}.sha256.
    downloads:
      kubectl:
        version: ${_param:kubectl_version}
        source: ${_param:kubernetes_binaries}/kubectl
      kubelet:
        version: ${_param:kubernetes_version}
        source: ${_param:kubernetes_binaries}/kubelet
      kube-proxy:
        version: ${_param:kubernetes_version}
        source: ${_param:kubernetes_binaries}/kube-proxy
      containerd:
        version: ${_param:kubernetes_containerd_version}
        source: ${_param:kubernetes_containerd_repository}/v{version}/containerd-static-{version}-linux-{arch}.tar.gz
        hash: '{source}.sha256sum'
      runc:
        version: ${_param:kubernetes_runc_version}
        source: ${_param:kubernetes_runc_repository}/v{version}/runc.{arch}
        hash: ${_param:kubernetes_runc_repository}/v{version}/runc.sha256sum
      crictl:
        version: ${_param:kubernetes_crictl_version}
        source: ${_param:kubernetes_crictl_repository}/v{version}/crictl-v{version}-linux-{arch}.tar.gz
      nerdctl:
        version: ${_param:kubernetes_nerdctl_version}
        source: ${_param:kubernetes_nerdctl_repository}/v{version}/nerdctl-{version}-linux-{arch}.tar.gz
        hash: ${_param:kubernetes_nerdctl_repository}/v{version}/SHA256SUMS
      cri-dockerd:
        version: ${_param:kubernetes_cri_dockerd_version}
        source: ${_param:kubernetes_cri_dockerd_repository}/v{version}/cri-dockerd-{version}.{arch}.tgz
        hashes: ${_param:kubernetes_cri_dockerd_hashes}

    runtime: ${_param:kubernetes_container_runtime}
    cgroup_driver: ${_param:kubernetes_cgroup_driver}
    pause_image: ${_param:kubernetes_pause_image}
    # Images to pull ahead, each as NAME: {source: IMAGE, tags: [IMAGE, ...]}.
    images: {}
    containerd:
      package: ${_param:kubernetes_containerd_package}
      socket: /run/containerd/containerd.sock
      cri: {}
      runc: {}
    docker:
      package: ${_param:kubernetes_docker_package}
      config:
        bridge: none
        iptables: false
        exec-opts: ['native.cgroupdriver=${_param:kubernetes_cgroup_driver}']
      # Those of cri-dockerd.
      flags: {}

    kernel:
      modules: [br_netfilter, overlay]
      sysctl:
        net.bridge.bridge-nf-call-iptables: 1
        net.ipv4.ip_forward: 1
    network:
      enabled: ${_param:kubernetes_pod_network_enabled}
      packages: [conntrack, containernetworking-plugins, iproute2, iptables]
      plugin_folder: /usr/lib/cni
      domain: ${_param:kubernetes_cluster_domain}
      pod_cidr: ${_param:kubernetes_pod_cidr}
      service_cidr: ${_param:kubernetes_service_cidr}
      api_service_address: ${_param:kubernetes_api_service_address}
      dns_service_address: ${_param:kubernetes_dns_service_address}

    kubelet:
      flags: {}
      config:
        cgroupDriver: ${_param:kubernetes_cgroup_driver}
        clusterDNS: ['${_param:kubernetes_dns_service_address}']
        clusterDomain: ${_param:kubernetes_cluster_domain}
        failSwapOn: ${_param:kubelet_fail_on_swap}
    proxy:
      flags: {}
