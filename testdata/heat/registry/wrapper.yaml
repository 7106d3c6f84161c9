heat_template_version: newton
parameters: {flavor: {type: string}, extra: {type: string}}
resources:
  s: {type: OS::Nova::Server, properties: {flavor: {list_join: ['-', [{get_param: flavor}, {get_param: extra}]]}}}
