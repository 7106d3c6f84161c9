heat_template_version: queens

parameters:
  size:
    type: number
  master_address:
    type: string
  network:
    type: string
  cluster_name:
    type: string
  image:
    type: string
  join_phrase:
    type: string
    hidden: true
  kubernetes_container_runtime:
    type: string
  kubectl_version:
    type: string
    default: 1.33.0

resources:
  storage:
    type: OS::Heat::ResourceGroup
    properties:
      count: { get_param: size }
      resource_def:
        type: storage.yaml
        properties:
          name: { list_join: ['-', [{ get_param: cluster_name }, storage%index%]] }
          node_address: 198.51.100.3%index%
          master_address: { get_param: master_address }
          network: { get_param: network }
          image: { get_param: image }
          join_phrase: { get_param: join_phrase }
          kubernetes_container_runtime: { get_param: kubernetes_container_runtime }
          kubectl_version: { get_param: kubectl_version }
