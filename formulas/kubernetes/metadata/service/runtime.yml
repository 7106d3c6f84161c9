# The service level: what the formula reads, each value from a _param that the levels above set.
applications:
  - kubernetes
parameters:
  kubernetes:
    containerd:
      package: ${_param:kubernetes_containerd_package}
      socket: /run/containerd/containerd.sock
      pause_image: ${_param:kubernetes_pause_image}
      systemd_cgroup: true
    crictl:
      source: ${_param:kubernetes_crictl_source}
      hash: ${_param:kubernetes_crictl_hash}
