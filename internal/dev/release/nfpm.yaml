# The release program sets the variables. Every mode is given, so that the builder's umask has no say.
name: gosalt
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: admin
priority: optional
maintainer: The gosalt authors
license: Apache-2.0
description: |-
  Applies Salt formulas, with pillar from a reclass model
  One static program in place of masterless Salt and reclass. It installs beside them,
  and starts nothing.
rpm:
  buildhost: localhost
scripts:
  preremove: internal/dev/release/preremove
contents:
  - {src: "${BINARY}", dst: /usr/bin/gosalt, expand: true, file_info: {mode: 0755}}
  - {src: "${STAGE}/gosalt.1.gz", dst: /usr/share/man/man1/gosalt.1.gz, expand: true, file_info: &readable {mode: 0644}}
  - {src: "${STAGE}/completion.bash", dst: /usr/share/bash-completion/completions/gosalt, expand: true, file_info: *readable}
  - {src: "${STAGE}/completion.fish", dst: /usr/share/fish/vendor_completions.d/gosalt.fish, expand: true, file_info: *readable}
  - {src: "${STAGE}/completion.zsh", dst: /usr/share/zsh/vendor-completions/_gosalt, expand: true, file_info: *readable, packager: deb}
  - {src: "${STAGE}/completion.zsh", dst: /usr/share/zsh/site-functions/_gosalt, expand: true, file_info: *readable, packager: rpm}
  - {src: docs/units/gosalt-*, dst: /usr/lib/systemd/system/, file_info: *readable}
  - {dst: /usr/share/doc/gosalt, type: dir, file_info: {mode: 0755}}
  - {src: docs/*.md, dst: /usr/share/doc/gosalt/, file_info: *readable}
  - {src: LICENSE, dst: /usr/share/doc/gosalt/copyright, file_info: *readable}
