# Further add-ons go here, below kubernetes:control_plane:addons.
classes:
  - system.kubernetes.control_plane
  - cluster.ha
  - cluster.ha.keys
