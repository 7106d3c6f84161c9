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
        # Apply also runs in a preview, where a direct call would change the real machine. And each node is sent
        # the whole binary, so a family drives its program and links no SDK.
        families:
          list-mode: strict
          files: ["**/states/**", "**/modules/**", "!$test"]
          allow:
            - archive
            - bufio
            - bytes
            - cmp
            - compress
            - container
            - context
            - crypto$
            - crypto/
            - embed
            - encoding
            - errors
            - fmt
            - hash
            - io$
            - io/fs
            - iter
            - log/slog
            - maps
            - math
            - mime
            - net/netip
            - net/url
            - path$
            - reflect
            - regexp
            - slices
            - sort
            - strconv
            - strings
            - sync
            - text
            - time
            - unicode
            - github.com/ProtonMail/go-crypto
            - github.com/cloudflare/circl/sign/ed448
            - github.com/go-crypt/x
            - github.com/itchyny/timefmt-go
            - github.com/klauspost/compress
            - github.com/pelletier/go-toml
            - github.com/pmezard/go-difflib
            - github.com/robfig/cron
            - github.com/ulikunitz/xz
            - golang.org/x/crypto
            - golang.org/x/text
            - gosalt/internal/args
            - gosalt/internal/diag
            - gosalt/internal/host$
            - gosalt/internal/host/deb822
            - gosalt/internal/host/pkgversion
            - gosalt/internal/host/posix
            - gosalt/internal/host/tool
            - gosalt/internal/jinja/filters
            - gosalt/internal/jinja/saltfilters
            - gosalt/internal/minion
            - gosalt/internal/py
            - gosalt/internal/source
            - gosalt/internal/value
            - gosalt/modules
            - gosalt/states
        internal:
          files: ["**/internal/**", "!**/internal/{command,dev}/**", "!$test"]
          deny:
            - { pkg: gosalt/pillar, desc: internal packages stand below pillar }
            - { pkg: gosalt/modules, desc: internal packages stand below modules }
            - { pkg: gosalt/states, desc: internal packages stand below states }
            - { pkg: gosalt/engine, desc: internal packages stand below the engine }
            - { pkg: gosalt/internal/command, desc: commands stand above the engine }
        languages:
          files:
            - "**/internal/{diag,value,py,jinja}/**"
            - "**/internal/args/*.go"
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
        engine:
          files: ["**/engine/**", "!$test"]
          deny:
            - { pkg: gosalt/internal/command, desc: commands stand above the engine }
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
