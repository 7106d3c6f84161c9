heat_template_version: queens

parameters:
  name:
    type: string
  node_address:
    type: string
  master_address:
    type: string
  network:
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
  server:
    type: OS::Nova::Server
    properties:
      name: { get_param: name }
      image: { get_param: image }
      flavor: m1.storage
      networks:
        - network: { get_param: network }
          fixed_ip: { get_param: node_address }
      user_data_format: RAW
      user_data:
        str_replace:
          template: { get_file: ../scripts/launch.sh }
          params:
            $notify: 'true'
            $node_type: worker
            $node_metadata: {labels: {role: storage}}
            $secure_overlay_enabled: false
            $master_address: { get_param: master_address }
            $join_phrase: { get_param: join_phrase }
            $kubernetes_container_runtime: { get_param: kubernetes_container_runtime }
            $kubectl_version: { get_param: kubectl_version }
