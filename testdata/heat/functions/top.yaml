heat_template_version: wallaby

description: Every function, in the metadata of servers.

parameters:
  text: {type: string, default: 1.20}
  day: {type: string, default: 2020-01-02}
  moment: {type: string, default: 2020-01-02 03:04:05}
  mode: {type: number, default: 0644, constraints: [{modulo: {step: 2, offset: 0}}]}
  ratio: {type: number, default: '2.50'}
  flag: {type: boolean, default: 'on'}
  names: {type: comma_delimited_list, default: 'a, b,c', constraints: [{length: {min: 3}}]}
  numbers: {type: comma_delimited_list, default: [1, 2]}
  data: {type: json, default: '{"z": [1, {"k": "é"}], "a": null}'}
  keyed: {type: json, default: {1: one, false: yes}}

conditions:
  yes_: {equals: [{get_param: flag}, true]}
  no_: {not: yes_}
  both: {and: [yes_, {contains: [c, {get_param: names}]}]}
  either: {or: [no_, {equals: [{get_param: text}, 1.2]}]}

resources:
  size:
    type: OS::Heat::Value
    properties: {type: number, value: '2'}
  nothing:
    type: OS::Heat::None
    properties: {any: thing}
  absent:
    type: OS::Nova::Server
    condition: no_
    properties: {flavor: f}
  port:
    type: OS::Neutron::Port
  group:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_attr: [size, value]}
      index_var: __n__
      removal_policies: [{resource_list: ['0']}]
      resource_def:
        type: member.yaml
        metadata: {facade: seen}
        properties: {index: __n__, list: [a, 'b,__n__'], map: {key__n__: value__n__}, flag: 'True', text: 7, kept: null}
  single:
    type: member.yaml
    properties: {index: 9, list: '', map: [1], flag: false, text: true, kept: null}
  old:
    type: old.yaml
  accents:
    type: OS::Heat::SoftwareConfig
    properties: {config: "#!/bin/sh\necho 'déjà vu, and enough words after it to fill more than one line of base64'\n"}
  inner:
    type: OS::Heat::MultipartMime
    properties:
      parts:
        - {config: "#include\nfile:///x\n", subtype: x-include-url}
        - {config: "one\r\ntwo", filename: notes.txt}
  settings:
    type: OS::Heat::CloudConfig
    properties:
      cloud_config: {runcmd: [[ls, -l], 'echo "é"'], mode: '0644', flag: {get_param: flag}, day: {get_param: day}, port: {get_resource: port}}
  message:
    type: OS::Heat::MultipartMime
    properties:
      parts:
        - {config: {get_resource: inner}, type: multipart}
        - {config: {get_resource: accents}}
        - {config: {get_attr: [settings, config]}}
  unformatted:
    type: OS::Nova::Server
    properties: {flavor: f, user_data: {get_resource: accents}}
  server:
    type: OS::Nova::Server
    properties:
      flavor: 3
      user_data_format: RAW
      user_data: {get_resource: message}
      metadata:
        parameters: [{get_param: text}, {get_param: day}, {get_param: moment}, {get_param: mode}, {get_param: ratio}, {get_param: names},
                     {get_param: numbers}, {get_param: keyed}]
        paths: [{get_param: [data, z, '1', k]}, {get_param: [data, z, -1]}, {get_param: [data, missing, 0]}, {get_param: [data, a]}]
        longest_first: {str_replace: {template: abcd ab $a $ab, params: {ab: 1, bcd: 2, $a: $ab, $ab: $a}}}
        inserted: {str_replace_strict: {template: B N J F, params: {B: {get_param: flag}, N: null, J: {get_param: data}, F: 1.0}}}
        very_strict: {str_replace_vstrict: {template: Z, params: {Z: 0}}}
        joined: {list_join: [', ', [a, null, {b: 1}], null, {get_param: numbers}]}
        split: [{str_split: [',', 'a,,b']}, {str_split: [',', 'a,b', '1']}]
        concatenated: [{list_concat: [[1], null, [1, 2]]}, {list_concat_unique: [[1, {a: 1}], [{a: 1}, '1']]}]
        merged: {map_merge: [{a: {x: 1}, b: 2}, null, {a: {y: 2}}]}
        replaced: {map_replace: [{a: x, b: [x]}, {keys: {a: c}, values: {x: y}}]}
        filtered: {filter: [[1, ''], [1, 2, '', '1']]}
        contained: [{contains: [a, [a]]}, {contains: [b, [a]]}]
        digests: [{digest: [md5, é]}, {digest: [SHA256, a]}]
        urls:
          - make_url: {scheme: https, username: a b, password: 'p@/', host: '2001:db8::1', port: 8443, path: a b/c, query: {q: a b/&, n: 1}, fragment: x y}
          - make_url: {scheme: http, host: example.org, path: /}
          - make_url: {path: a/b}
        repeated:
          - repeat: {for_each: {A: [a, b], B: {get_param: numbers}}, template: {A: [A-B, 1]}}
          - repeat: {for_each: {A: [a, b], B: [c, d]}, template: AB, permutations: false}
          - repeat: {for_each: {A: {k: v}}, template: A}
          - repeat: {for_each: {A: []}, template: A}
        chosen: [{if: [both, 1, 2]}, {if: [either, 1, 2]}, {if: [no_, 3]}, {if: [{not: no_}, {if: [false, 4, 5]}]}]
        left_out: {if: [no_, 1]}
        none: {get_attr: [nothing, any]}
        cloud: {list_join: [':', [{get_attr: [port, fixed_ips, 0, ip_address]}, '80']]}
        outputs:
          - get_attr: [group, echo, index]
          - get_attr: [group, attributes, echo]
          - get_attr: [group, resource.2.echo]
          - get_attr: [group, refs]
          - get_attr: [group, refs_map]
          - get_attr: [single, echo]
          - get_attr: [single, conditional]
          - get_attr: [old, all]
          - get_resource: single
