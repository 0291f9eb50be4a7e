version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck, disableChecksOnMethods]
        - name: package-comments
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-return
        - name: error-naming
        - name: indent-error-flow
        - name: receiver-naming
        - name: var-naming
    # Imports point one way. docs/architecture.md draws the layers.
    depguard:
      rules:
        protocol:
          files: ["**/protocol/*.go", "!$test"]
          deny:
            - {pkg: github.com/fleetfs/fleet, desc: protocol is the bottom layer}
            - {pkg: os, desc: protocol does no I/O}
            - {pkg: net, desc: protocol does no I/O}
        state:
          files: ["**/internal/state/*.go", "!$test"]
          allow: [$gostd, github.com/fleetfs/fleet/protocol]
          deny:
            - {pkg: os, desc: the fold is pure}
        fleetfs:
          files: ["**/fleetfs/*.go", "!$test"]
          list-mode: lax
          allow: [github.com/fleetfs/fleet/internal/cache, github.com/fleetfs/fleet/internal/durable, github.com/fleetfs/fleet/internal/suggest]
          deny:
            - {pkg: github.com/fleetfs/fleet/internal, desc: fleetfs knows only the folder}
        ops:
          files: ["**/internal/ops/*.go", "!$test"]
          deny:
            - {pkg: github.com/fleetfs/fleet/internal/view, desc: ops returns results and prints nothing}
            - {pkg: github.com/spf13, desc: ops knows nothing of flags}
        adapters:
          files: ["!**/cmd/**", "!**/internal/cli/**", "!**/internal/mcp/**", "!**/internal/standin/**", "!**/internal/reference/**", "!**/internal/release/**", "!$test"]
          deny:
            - {pkg: github.com/fleetfs/fleet/internal/cli, desc: only a main package imports an adapter}
            - {pkg: github.com/fleetfs/fleet/internal/mcp, desc: only a main package imports an adapter}
            - {pkg: github.com/fleetfs/fleet/internal/web$, desc: only a main package imports an adapter}
        light:
          files: ["**/cmd/fleet/*.go", "**/internal/cli/*.go", "**/internal/ops/*.go", "**/internal/view/*.go", "!$test"]
          deny:
            - {pkg: net/http, desc: fleet must start in 2 ms; this belongs in fleetd}
            - {pkg: github.com/modelcontextprotocol, desc: fleet must start in 2 ms; this belongs in fleetd}
            - {pkg: charm.land, desc: fleet must start in 2 ms; this belongs in fleetd}
            - {pkg: github.com/fleetfs/fleet/internal/top, desc: fleet must start in 2 ms; this belongs in fleetd}
            - {pkg: github.com/fleetfs/fleet/internal/trigger, desc: fleet must start in 2 ms; this belongs in fleetd}
            - {pkg: github.com/fleetfs/fleet/internal/node, desc: fleet must start in 2 ms; this belongs in fleetd}
            - {pkg: github.com/fleetfs/fleet/internal/syncer, desc: fleet must start in 2 ms; this belongs in fleetd}
        audit:
          files: ["**/internal/chaos/audit/*.go", "**/internal/chaos/diary/*.go"]
          allow: [$gostd, github.com/fleetfs/fleet/internal/chaos/diary]
        syncthing:
          files: ["!**/internal/syncer/**", "!$test"]
          deny:
            - {pkg: github.com/syncthing, desc: only internal/syncer imports Syncthing}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
