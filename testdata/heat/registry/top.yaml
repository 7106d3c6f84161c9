heat_template_version: newton
resources:
  a: {type: OS::Nova::Server, properties: {flavor: a}}
  b: {type: My::Server, properties: {flavor: b}}
  c: {type: Other::Thing, properties: {flavor: c}}
  d: {type: nested.yaml}
