#!/bin/sh
# Plans, stops if an installed system would be erased, and applies exactly that plan. Needs tofu and jq.
# Run it after `tofu init`, with IRONIC_ENDPOINT and the TF_VAR_ variables set. ALLOW_ERASE=yes approves an erase.
set -eu

status=0
tofu plan -input=false -detailed-exitcode -out=pipeline.plan || status=$?
[ "$status" -eq 2 ] || exit "$status" # 0 means no changes

# A claim's install_id is unknown exactly when its update may erase, and on_release says what its destroy erases.
# A new claim erases only a free host, and needs no approval. A host may erase when its raid_id or last_erase is unknown.
tofu show -json pipeline.plan >pipeline.json
erased=$(jq -r '.resource_changes[]? | .address as $address | .type as $type | .change
  | if $type == "baremetal_host_claim" and .before != null then
      select(.after_unknown.install_id == true or (any(.actions[]; . == "delete") and .before.on_release != null))
      | "\($address) on host \(.before.host)"
    elif $type == "baremetal_host" then
      select(.after_unknown.raid_id == true or .after_unknown.last_erase == true) | $address
    else empty end' pipeline.json)

if [ -n "$erased" ] && [ "${ALLOW_ERASE:-}" != yes ]; then
  printf 'This plan erases:\n%s\nRun the job again with ALLOW_ERASE=yes to approve it.\n' "$erased" >&2
  exit 3
fi
tofu apply -input=false pipeline.plan
