# What only a test node needs. Its root is an ordinary user of the host, without the kernel's modules,
# global sysctls or cgroup controllers.
kubernetes:
  # The mirror has other builds than upstream.
  digests: null
  kernel:
    modules: []
  containerd:
    cri: {restrict_oom_score_adj: true, disable_cgroup: true}
    # All test nodes of a host share one user's quota of 200 kernel keys.
    runc: {NoNewKeyring: true}
  kubelet:
    config:
      featureGates: {KubeletInUserNamespace: true}
      cgroupsPerQOS: false
      enforceNodeAllocatable: []
      # The host's disk may be nearly full, and a deleted image cannot be pulled again.
      evictionHard: {nodefs.available: 0%, imagefs.available: 0%}
      imageGCHighThresholdPercent: 100
  proxy:
    flags: {conntrack-max-per-core: 0}
