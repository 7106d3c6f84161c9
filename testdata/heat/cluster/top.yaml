heat_template_version: queens

description: A Kubernetes cluster whose parameters go through nested templates into a boot script.

parameters:
  cluster_name:
    type: string
    constraints:
      - allowed_pattern: '[a-z][a-z0-9]*'
  image:
    type: string
  masters_flavor:
    type: string
    default: m1.medium
  workers_flavor:
    type: string
    default: m1.large
  workers_size:
    type: number
    default: 2
    constraints:
      - range: {min: 0, max: 9}
  storage_size:
    type: number
    default: 0
  worker_metadata:
    type: json
    default: {}
  join_phrase:
    type: string
    hidden: true
  secure_overlay_enabled:
    type: boolean
    default: true
  kubernetes_container_runtime:
    type: string
    default: docker
    constraints:
      - allowed_values: [docker, containerd, crio]
  kubectl_version:
    type: string
    default: 1.34.1

resources:
  network:
    type: OS::Neutron::Net
  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: { get_resource: network }
      cidr: 198.51.100.0/24

  master:
    type: fragments/vm.yaml
    depends_on: subnet
    properties:
      name: { list_join: ['-', [{ get_param: cluster_name }, master]] }
      node_type: master
      node_address: 198.51.100.11
      network: { get_resource: network }
      flavor: { get_param: masters_flavor }
      image: { get_param: image }
      join_phrase: { get_param: join_phrase }
      secure_overlay_enabled: { get_param: secure_overlay_enabled }
      kubernetes_container_runtime: { get_param: kubernetes_container_runtime }
      kubectl_version: { get_param: kubectl_version }

  workers:
    type: OS::Heat::ResourceGroup
    properties:
      count: { get_param: workers_size }
      resource_def:
        type: Cluster::Worker
        properties:
          name: { list_join: ['-', [{ get_param: cluster_name }, worker%index%]] }
          node_type: worker
          node_address: 198.51.100.2%index%
          master_address: { get_attr: [master, address] }
          network: { get_resource: network }
          flavor: { get_param: workers_flavor }
          metadata: { get_param: worker_metadata }
          image: { get_param: image }
          join_phrase: { get_param: join_phrase }
          secure_overlay_enabled: { get_param: secure_overlay_enabled }
          kubernetes_container_runtime: { get_param: kubernetes_container_runtime }
          kubectl_version: { get_param: kubectl_version }

  rack:
    type: fragments/rack.yaml
    properties:
      size: { get_param: storage_size }
      master_address: { get_attr: [master, address] }
      network: { get_resource: network }
      cluster_name: { get_param: cluster_name }
      image: { get_param: image }
      join_phrase: { get_param: join_phrase }
      kubernetes_container_runtime: { get_param: kubernetes_container_runtime }
      kubectl_version: { get_param: kubectl_version }

outputs:
  worker_addresses:
    value: { get_attr: [workers, address] }
