#!/usr/bin/env bash
# Generates the registry's pages from templates/, examples/ and the provider's schema. With "check", it only
# compares them with docs/. It contacts no registry.
set -euo pipefail
cd "$(dirname "$0")/.."

mkdir -p bin
work=$(mktemp -d bin/docs.XXXXXX)
trap 'rm -rf "$work"' EXIT

# OpenTofu and older Terraforms leave actions and list resources out of the schema.
terraform=$(go run ./lab tool terraform-recent)
go build -ldflags '-s -w' -o "$work/terraform-provider-baremetal" .
cat >"$work/cli.tfrc" <<END
provider_installation {
  dev_overrides { "terraformproviderbaremetal/baremetal" = "$PWD/$work" }
}
END
cat >"$work/main.tf" <<END
terraform {
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}
END
# tfplugindocs looks a provider up by its bare name.
TF_CLI_CONFIG_FILE="$PWD/$work/cli.tfrc" CHECKPOINT_DISABLE=1 "$terraform" -chdir="$work" providers schema -json |
  sed 's|"registry.terraform.io/terraformproviderbaremetal/baremetal"|"baremetal"|' >"$work/schema.json"

tfplugindocs() {
  go -C tools tool tfplugindocs "$@" --provider-dir "$PWD" --provider-name terraform-provider-baremetal \
    --providers-schema "$PWD/$work/schema.json" >"$work/log" 2>&1 || { cat "$work/log"; exit 1; }
}
tfplugindocs generate --rendered-website-dir "$work/docs"

if [ "${1:-}" != check ]; then
  rm -rf docs
  mv "$work/docs" docs
elif ! diff -ru docs "$work/docs"; then
  echo "docs/ is out of date. Run 'make docs' and commit the result." >&2
  exit 1
fi
tfplugindocs validate
