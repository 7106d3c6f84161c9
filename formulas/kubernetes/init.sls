{#- A Kubernetes node's container runtime. metadata/service/runtime.yml lists the pillar that it reads. #}
include:
  - .containerd
  - .crictl
