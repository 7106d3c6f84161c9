heat_template_version: newton

parameters:
  index: {type: number}
  list: {type: comma_delimited_list}
  map: {type: json}
  flag: {type: boolean}
  text: {type: string}
  kept: {type: string, default: default}

resources:
  server:
    type: OS::Nova::Server
    properties:
      flavor: f
      metadata: {resource_facade: metadata}

outputs:
  OS::stack_id:
    value: {get_resource: server}
  echo:
    value: {index: {get_param: index}, list: {get_param: list}, map: {get_param: map}, text: {get_param: text}, kept: {get_param: kept}}
  conditional:
    condition: {get_param: flag}
    value: shown
