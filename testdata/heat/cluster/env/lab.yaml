parameters:
  cluster_name: lab
  image: debian-12
  storage_size: 1
  join_phrase: open-sesame-42
  worker_metadata: {labels: {openvswitch: enabled}}
resource_registry:
  Cluster::Worker: ../fragments/vm.yaml
