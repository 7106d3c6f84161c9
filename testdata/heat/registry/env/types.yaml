parameter_defaults: {extra: e}
resource_registry:
  OS::Nova::Server: ../wrapper.yaml
  My::*: OS::Nova::*
  Other::Thing: OS::Heat::None
  resources:
    c: {Other::Thing: ../wrapper.yaml}
    d: {x: {Other::Thing: OS::Nova::Server}}
