# What any node does. These tests and those of single.test.yml go with nodes/single.yml.
defaults:
  node: single

runs containerd by default:
  expect:
    order: [kubectl_binary, containerd_service, kubelet_service, kube-proxy_service]
    states: {nerdctl_binary: false, docker_package: false}
    files:
      /etc/containerd/config.toml: {contains: SystemdCgroup = true}
      /etc/kubernetes/kubelet.yaml: {contains: 'containerRuntimeEndpoint: unix:///run/containerd/containerd.sock'}

takes crio for containerd with nerdctl:
  set:
    _param: {kubernetes_container_runtime: crio}
    kubernetes: {images: {app: {source: 'registry.example/app:1', tags: ['app:1']}}}
  expect:
    states:
      nerdctl_binary: file.managed
      image_app: {name: 'nerdctl --address unix:///run/containerd/containerd.sock --namespace k8s.io pull --quiet -- registry.example/app:1'}
      image_app_tag_1: {name: 'nerdctl --address unix:///run/containerd/containerd.sock --namespace k8s.io tag -- registry.example/app:1 app:1'}
    files:
      /etc/kubernetes/kubelet.yaml: {contains: 'containerRuntimeEndpoint: unix:///run/containerd/containerd.sock'}

reaches Docker through cri-dockerd:
  set:
    _param: {kubernetes_container_runtime: docker}
    kubernetes: {images: {app: {source: 'registry.example/app:1'}}}
  expect:
    order: [docker_config, docker_package, cri-dockerd_service, kubelet_service]
    states:
      containerd_config: false
      image_app: {name: 'docker pull --quiet -- registry.example/app:1'}
    files:
      /etc/kubernetes/kubelet.yaml: {contains: 'containerRuntimeEndpoint: unix:///run/cri-dockerd.sock'}

refuses any other runtime:
  set: {_param: {kubernetes_container_runtime: podman}}
  expect: {error: 'must be one of containerd, crio, docker'}

does not remove Docker to make room:
  packages: {containerd.io: 1.7.2}
  expect: {error: set kubernetes_containerd_package to containerd.io}

does not replace the containerd of Debian's Docker:
  packages: {docker.io: 20.10.24}
  expect: {error: set kubernetes_containerd_package to containerd}

refuses another family of systems:
  os: rocky
  expect: {error: supports Debian}

refuses swap if the kubelet would:
  set: {_param: {kubelet_fail_on_swap: true}}
  commands: {'tail * /proc/swaps': /swapfile file 1024 0 -2}
  expect: {error: swap is on}

refuses cgroup v1:
  commands: {'stat * /sys/fs/cgroup': tmpfs}
  expect: {error: needs cgroup v2}

refuses a kernel without a controller:
  commands: {'stat * /sys/fs/cgroup': cgroup2fs, 'cat *cgroup.controllers': cpuset cpu io pids}
  expect: {error: has no memory controller}

refuses a port that is taken:
  commands: {'cat /proc/net/tcp*': 192B}
  expect: {error: 'port 6443, which kube-apiserver needs, is in use'}

refuses another cluster's files:
  files: {/var/lib/kubelet/config.yaml: of kubeadm}
  expect: {error: belongs to another cluster}

passes over a check when told to:
  set: {_param: {kubernetes_preflight_ignore: [files]}}
  files: {/var/lib/kubelet/config.yaml: of kubeadm}
  expect: {services: [kubelet]}

gives kubectl a version of its own:
  set: {_param: {kubernetes_version: 1.34.1, kubectl_version: v1.33.0, kubernetes_download_prefix: 'https://mirror.example/'}}
  grains: {cpuarch: aarch64}
  expect:
    states:
      kubectl_binary:
        source: https://mirror.example/dl.k8s.io/release/v1.33.0/bin/linux/arm64/kubectl
        source_hash: /var/lib/kubernetes/checksums/kubectl-1.33.0
      kubectl_checksum:
        source: https://mirror.example/dl.k8s.io/release/v1.33.0/bin/linux/arm64/kubectl.sha256
      kubelet_binary:
        source: https://mirror.example/dl.k8s.io/release/v1.34.1/bin/linux/arm64/kubelet

takes free-form settings:
  set:
    kubernetes:
      containerd: {cri: {max_concurrent_downloads: 9}, runc: {BinaryName: crun}}
      kubelet:
        flags: {node-labels: 'note=5%$x', hostname-override: null}
        config: {authentication: {webhook: {cacheTTL: 1m}}}
  expect:
    files:
      /etc/containerd/config.toml: {contains: [max_concurrent_downloads = 9, BinaryName = "crun"]}
      /etc/systemd/system/kubelet.service: {contains: '"--node-labels=note=5%%$$x"', lacks: hostname-override}
      /etc/kubernetes/kubelet.yaml: {contains: ['cacheTTL: 1m', clientCAFile]}

prepares the kernel for the next boot too:
  expect:
    states: {kernel_modules: {mods: [br_netfilter, overlay], persist: true}}
    files:
      /etc/sysctl.d/90-kubernetes.conf: {contains: net.ipv4.ip_forward = 1}
