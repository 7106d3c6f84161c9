heat_template_version: 2013-05-23

parameters:
  word: {type: string, default: w}

outputs:
  all:
    value:
      - Ref: word
      - Fn::Join: ['-', {Fn::Split: [',', 'a,b']}]
      - Fn::Select: ['1', [a, b]]
      - Fn::Select: [k, '{"k": "v"}']
      - Fn::Replace: [{$a: b}, x$a]
      - Fn::Base64: text
      - Fn::MemberListToMap: [Name, Value, [.member.0.Name=k, .member.0.Value=v]]
