#!/bin/sh
# Fails if one of this tenant's servers needs a person, and says why. Nothing else watches them between two applies, so
# have your CI run this every night, with IRONIC_ENDPOINT and TF_VAR_namespace set. It needs no state, and only reads.
set -eu

exec baremetal status --check --namespace "${TF_VAR_namespace:?}"
