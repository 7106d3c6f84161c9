heat_template_version: queens

parameters:
  name:
    type: string
  node_type:
    type: string
  node_address:
    type: string
  master_address:
    type: string
    default: ''
  network:
    type: string
  flavor:
    type: string
  metadata:
    type: json
    default: {}
  image:
    type: string
  join_phrase:
    type: string
    hidden: true
  secure_overlay_enabled:
    type: boolean
  kubernetes_container_runtime:
    type: string
  kubectl_version:
    type: string
    default: 1.33.0

resources:
  boot:
    type: OS::Heat::SoftwareConfig
    properties:
      config:
        str_replace:
          template: { get_file: ../scripts/launch.sh }
          params:
            $notify: { get_attr: [handle, curl_cli] }
            $node_type: { get_param: node_type }
            $node_metadata: { get_param: metadata }
            $master_address: { get_param: master_address }
            $join_phrase: { get_param: join_phrase }
            $secure_overlay_enabled: { get_param: secure_overlay_enabled }
            $kubernetes_container_runtime: { get_param: kubernetes_container_runtime }
            $kubectl_version: { get_param: kubectl_version }
  files:
    type: OS::Heat::CloudConfig
    properties:
      cloud_config:
        write_files:
          - path: /usr/share/boot/functions.sh
            permissions: '0644'
            content: { get_file: ../scripts/functions.sh }
  user_data:
    type: OS::Heat::MultipartMime
    properties:
      parts:
        - config: { get_resource: files }
        - config: { get_resource: boot }
  handle:
    type: OS::Heat::WaitConditionHandle
  port:
    type: OS::Neutron::Port
    properties:
      network: { get_param: network }
      fixed_ips:
        - ip_address: { get_param: node_address }
  server:
    type: OS::Nova::Server
    properties:
      name: { get_param: name }
      image: { get_param: image }
      flavor: { get_param: flavor }
      metadata: { get_param: metadata }
      networks:
        - port: { get_resource: port }
      user_data_format: SOFTWARE_CONFIG
      user_data: { get_resource: user_data }

outputs:
  address:
    value: { get_attr: [port, fixed_ips, 0, ip_address] }
