version: "2"

run:
  build-tags: [extensions]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose # a leaked response holds its connection all night
    - depguard # imports run as docs/architecture.md draws them
    - errorlint # errors are wrapped, so they are matched with Is and As
    - exhaustive # a new kind or reason is handled everywhere
    - gocognit # a function reads top to bottom
    - gocritic # small slips
    - misspell # messages are product
    - modernize # one idiom for each thing
    - nilerr # a swallowed error could tick a box
    - noctx # STOP reaches every request
    - nolintlint # every exception gives its reason
    - revive # exported names are documented
    - testifylint # assertions say what they mean
    - unconvert # conversions mean something
    - unparam # no parameter is decoration
    - usetesting # tests clean up after themselves
  settings:
    depguard:
      rules:
        processes:
          files: ["!**/internal/proc/**", "!$test"]
          deny:
            - { pkg: os/exec, desc: "start processes through internal/proc" }
            - { pkg: os/signal, desc: "catch signals through internal/proc" }
        start-up:
          deny:
            - { pkg: charm.land/glamour, desc: "slows every hook call" }
            - { pkg: github.com/alecthomas/chroma, desc: "slows every hook call" }
            - { pkg: charm.land/lipgloss/v2/compat, desc: "reads the terminal at init" }
    exhaustive:
      default-signifies-exhaustive: true
    gocognit:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofumpt, goimports]
  settings:
    gofumpt:
      module-path: leopold
    goimports:
      local-prefixes: [leopold]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
