heat_template_version: newton
resources:
  x: {type: Other::Thing, properties: {flavor: x}}
  y: {type: Other::Thing, properties: {flavor: y}}
