# A control-plane node of a cluster. It comes up before the workers, and runs no ordinary pods.
classes:
  - system.kubernetes.common
  - service.kubernetes.control_plane_member
parameters:
  _param:
    kubernetes_role: control_plane
    # All nodes must agree, so a cluster whose class names no version stays at this one.
    kubernetes_version: 1.34.3
  gosalt:
    stage: 1
    ssh:
      host: ${_param:kubernetes_node_address}
  kubernetes:
    kubelet:
      config:
        registerWithTaints:
          - {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
