# The system level: versions and download locations. {arch} stands for amd64 or arm64.
classes:
  - service.kubernetes.runtime
parameters:
  _param:
    kubernetes_containerd_package: containerd

    kubernetes_image_registry: registry.k8s.io
    kubernetes_pause_image: ${_param:kubernetes_image_registry}/pause:3.10.1

    kubernetes_crictl_version: v1.34.0
    kubernetes_crictl_repository: https://github.com/kubernetes-sigs/cri-tools/releases/download
    kubernetes_crictl_source: ${_param:kubernetes_crictl_repository}/${_param:kubernetes_crictl_version}/crictl-${_param:kubernetes_crictl_version}-linux-{arch}.tar.gz
    # The checksum published beside the archive. Set sha256=... to pin one, and to need no network on later runs.
    kubernetes_crictl_hash: ${_param:kubernetes_crictl_source}.sha256
