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
        app:
          files: ["**/internal/app/**"]
          deny:
            - pkg: github.com/hashicorp
              desc: app knows nothing of Terraform
        core:
          files: ["**/internal/core/**"]
          deny:
            - pkg: github.com/hashicorp
              desc: the core knows nothing of Terraform
            - pkg: github.com/gophercloud
              desc: the core knows nothing of HTTP
            - pkg: net/http
              desc: the core knows nothing of HTTP
        # The core's packages form layers. Each rule denies all of this module, and then allows the layers below.
        core-spec:
          list-mode: lax
          files: ["**/internal/core/spec/**"]
          deny:
            - pkg: github.com/terraformproviderbaremetal/terraform-provider-baremetal/
              desc: spec imports nothing of this module
        core-node:
          list-mode: lax
          files: ["**/internal/core/node/**"]
          allow:
            - github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec$
          deny:
            - pkg: github.com/terraformproviderbaremetal/terraform-provider-baremetal/
              desc: node imports only spec
        core-step:
          list-mode: lax
          files: ["**/internal/core/step/**"]
          allow:
            - github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec$
            - github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node$
          deny:
            - pkg: github.com/terraformproviderbaremetal/terraform-provider-baremetal/
              desc: step imports only spec and node
        core-mechanisms:
          list-mode: lax
          files: ["**/internal/core/job/**", "**/internal/core/contend/**"]
          allow:
            - github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec$
            - github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node$
            - github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step$
          deny:
            - pkg: github.com/terraformproviderbaremetal/terraform-provider-baremetal/
              desc: job and contend import only spec, node and step
        core-root:
          list-mode: lax
          files: ["**/internal/core/*.go", "!$test"]
          allow:
            - github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec$
            - github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node$
            - github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step$
            - github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend$
          deny:
            - pkg: github.com/terraformproviderbaremetal/terraform-provider-baremetal/
              desc: the loop imports only spec, node, step and contend
        core-root-tests:
          list-mode: lax
          files: ["**/internal/core/*_test.go"]
          allow:
            - github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core
          deny:
            - pkg: github.com/terraformproviderbaremetal/terraform-provider-baremetal/
              desc: the loop's tests import only the core
        # This is every other package under the core, so a new one is covered from the start.
        core-resources:
          list-mode: lax
          files: ["**/internal/core/*/**", "!**/internal/core/spec/**", "!**/internal/core/node/**", "!**/internal/core/step/**"]
          allow:
            - github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec$
            - github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node$
            - github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step$
            - github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core$
            - github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/group$
            - github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/job$
            - github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend$
          deny:
            - pkg: github.com/terraformproviderbaremetal/terraform-provider-baremetal/
              desc: a resource's package imports only spec, node, step, job, contend, the loop and group, never another resource's
        # This is every package under provider, so a new one is covered from the start.
        provider-resources:
          list-mode: lax
          files: ["**/provider/*/*.go", "!**/provider/plantest/**", "!$test"]
          allow:
            - github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge$
          deny:
            - pkg: github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider
              desc: a resource's package imports bridge, never the provider or another resource's package
    nolintlint:
      require-explanation: true
      require-specific: true

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
