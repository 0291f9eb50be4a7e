# `make dist` runs this. It publishes nothing.
version: 2
project_name: fleet

before:
  hooks:
    - go run ./internal/release bin/release {{ .Version }} {{ .CommitTimestamp }}

snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - &program
    id: fleet
    main: ./cmd/fleet
    binary: fleet
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    ldflags: ["-s -w -X github.com/fleetfs/fleet.Version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *program
    id: fleetd
    main: ./cmd/fleetd
    binary: fleetd

archives:
  - wrap_in_directory: true
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE*
      - README.md
      - PROTOCOL.md
      - docs
      - {src: bin/release/THIRD-PARTY-NOTICES.txt, strip_parent: true}
      - {src: bin/release/completions/*, dst: completions}
      - {src: bin/release/man/*, dst: man/man1}

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Arch }}"
    maintainer: fleetfs
    section: devel
    description: |-
      Coding agents on several machines, working as a team
      Claude Code, Codex and others exchange tasks through one synced folder.
      A lead starts workers, and a merge train lands their changes.
    dependencies: [git]
    recommends: [bubblewrap]
    mtime: "{{ .CommitDate }}"
    contents:
      - {src: bin/release/completions/fleet.bash, dst: /usr/share/bash-completion/completions/fleet}
      - {src: bin/release/completions/_fleet, dst: /usr/share/zsh/vendor-completions/_fleet}
      - {src: bin/release/completions/fleet.fish, dst: /usr/share/fish/vendor_completions.d/fleet.fish}
      - {src: bin/release/man/*, dst: /usr/share/man/man1/}
      - {src: bin/release/THIRD-PARTY-NOTICES.txt, dst: /usr/share/doc/fleet/THIRD-PARTY-NOTICES.txt}
      - {src: README.md, dst: /usr/share/doc/fleet/README.md}
      - {src: PROTOCOL.md, dst: /usr/share/doc/fleet/PROTOCOL.md}
      - {src: docs, dst: /usr/share/doc/fleet/docs, type: tree}

checksum:
  name_template: checksums.txt

changelog:
  disable: true
