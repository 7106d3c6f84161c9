# The cluster level: override any _param of the system level here.
classes:
  - system.kubernetes.common
