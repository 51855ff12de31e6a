version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    depguard:
      rules:
        core:
          files: ["**/internal/core/**"]
          deny:
            - pkg: github.com/hashicorp
              desc: the core knows nothing of Terraform
            - pkg: github.com/gophercloud
              desc: the core knows nothing of HTTP
    nolintlint:
      require-explanation: true
      require-specific: true

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
