version: "2"
run:
  tests: true
  timeout: 10m
linters:
  enable: [depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam, wastedassign]
  settings:
    errcheck:
      # Printing, and closing what was only read or has been synced.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # The layers of docs/architecture.md. A test may use any of them.
      rules:
        core:
          files: ["${base-path}/core/**", "!$test"]
          list-mode: lax
          allow: [github.com/howdah/howdah/core]
          deny: [{pkg: github.com/howdah/howdah, desc: core imports nothing else of Howdah's}]
        worlds:
          files: ["${base-path}/sim/**", "${base-path}/transport/**", "!$test"]
          list-mode: lax
          allow: [github.com/howdah/howdah/core/env]
          deny: [{pkg: github.com/howdah/howdah, desc: sim and transport import only core/env}]
        real:
          files: ["${base-path}/real/**", "!$test"]
          list-mode: lax
          allow: [github.com/howdah/howdah/core, github.com/howdah/howdah/transport, github.com/howdah/howdah/real]
          deny: [{pkg: github.com/howdah/howdah, desc: real imports only core and transport}]
        checker:
          files: ["${base-path}/checker/**", "!$test"]
          list-mode: lax
          allow: [github.com/howdah/howdah/core/env$, github.com/howdah/howdah/core/status$, github.com/howdah/howdah/core/hdfs$]
          deny: [{pkg: github.com/howdah/howdah, desc: the checker shares only types with what it judges}]
        scenarios:
          files: ["${base-path}/scenarios/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/howdah/howdah/cmd, desc: nothing imports cmd}]
  exclusions:
    generated: strict
    rules:
      - {linters: [errcheck], source: "^\\s*defer \\S+\\.Close\\(\\)$"}
formatters:
  enable: [gofmt]
