version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gochecknoinits
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        - (io.Closer).Close
    depguard:
      rules:
        # Apply also runs in a preview, where a direct call would change the real machine.
        host-only:
          files: ["**/states/**", "**/modules/**", "!$test"]
          deny:
            - { pkg: os$, desc: use the host interfaces }
            - { pkg: os/, desc: use the host interfaces }
            - { pkg: syscall, desc: use the host interfaces }
            - { pkg: golang.org/x/sys, desc: use the host interfaces }
            - { pkg: net/http, desc: use the host interfaces }
            - { pkg: gosalt/internal/host/linux, desc: use the host interfaces }
        internal:
          files: ["**/internal/**", "!$test"]
          deny:
            - { pkg: gosalt/pillar, desc: internal packages stand below pillar }
            - { pkg: gosalt/modules, desc: internal packages stand below modules }
            - { pkg: gosalt/states, desc: internal packages stand below states }
            - { pkg: gosalt/engine, desc: internal packages stand below the engine }
        languages:
          files:
            - "**/internal/{diag,value,pattern,shellwords,pyyaml,pyjson,args,jinja}/**"
            - "**/pillar/reclass/**"
            - "!$test"
          deny:
            - { pkg: gosalt/internal/host, desc: the languages know nothing of a machine }
            - { pkg: gosalt/internal/minion, desc: the languages know nothing of a machine }
        pillar:
          files: ["**/pillar/**", "!**/modules/**", "!$test"]
          deny:
            - { pkg: gosalt/modules, desc: reach functions through minion.Env }
            - { pkg: gosalt/states, desc: pillar stands below states }
            - { pkg: gosalt/engine, desc: pillar stands below the engine }
        modules:
          files: ["**/modules/**", "!$test"]
          deny:
            - { pkg: gosalt/states, desc: modules stand below states }
            - { pkg: gosalt/engine, desc: modules stand below the engine }
        states:
          files: ["**/states/**", "!$test"]
          deny:
            - { pkg: gosalt/engine, desc: states stand below the engine }
    revive:
      rules:
        - name: package-comments
        - name: context-as-argument
        - name: error-naming
        - name: error-return
        - name: indent-error-flow
        - name: receiver-naming
        - name: redefines-builtin-id
        - name: superfluous-else
        - name: var-naming
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
run:
  allow-parallel-runners: true
