# The Terraform and OpenTofu registries find a release's files by these names.
version: 2
project_name: terraform-provider-baremetal

builds:
  - &provider
    id: provider
    # `make dist` replaces the line of targets.
    targets: [darwin_amd64, darwin_arm64, freebsd_amd64, linux_amd64, linux_arm64, windows_amd64]
    binary: "{{ .ProjectName }}_v{{ .Version }}"
    # Either setting recompiles every dependency, which a snapshot with QUICK=1 avoids.
    env:
      - '{{ if not (and .IsSnapshot (isEnvSet "QUICK")) }}CGO_ENABLED=0{{ end }}'
    flags:
      - '-trimpath={{ not (and .IsSnapshot (isEnvSet "QUICK")) }}'
    ldflags:
      - -s -w -X main.version={{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *provider
    id: command
    main: ./cmd/baremetal
    binary: baremetal

archives:
  - id: provider
    ids: [provider]
    formats: [zip]
    name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE, README.md]
  - id: command
    ids: [command]
    formats: [tar.gz]
    name_template: "baremetal_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE]

# The registries read this list, so it has only the provider. Each archive of the command has its own signature.
checksum:
  ids: [provider]
  name_template: "{{ .ProjectName }}_{{ .Version }}_SHA256SUMS"
  extra_files: &manifest
    - glob: terraform-registry-manifest.json
      name_template: "{{ .ProjectName }}_{{ .Version }}_manifest.json"

signs:
  # The registries want a binary signature, not an armoured one.
  - id: provider
    artifacts: checksum
    args: &sign [--batch, --local-user, "{{ .Env.GPG_FINGERPRINT }}", --output, "${signature}", --detach-sign, "${artifact}"]
  - id: command
    ids: [command]
    artifacts: archive
    args: *sign

snapshot:
  # With a suffix it would be a pre-release, which the CLIs choose only when a configuration names it exactly.
  version_template: '{{ envOrDefault "VERSION" "0.0.0" }}'

release:
  github:
    owner: terraformproviderbaremetal
    name: terraform-provider-baremetal
  prerelease: auto
  extra_files: *manifest
