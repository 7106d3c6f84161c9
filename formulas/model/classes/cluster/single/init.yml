# The cluster level: override any _param of classes/system/kubernetes/common.yml here.
classes:
  - system.kubernetes.single
