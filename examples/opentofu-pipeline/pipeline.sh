#!/bin/sh
# Plans, writes review.md, stops if an installed system would be erased, and applies exactly that plan.
# It needs tofu and this project's command baremetal. Run it after `tofu init`, with IRONIC_ENDPOINT and the TF_VAR_
# variables set. ALLOW_ERASE=yes approves an erase.
set -eu

rm -f review.md
status=0
tofu plan -input=false -detailed-exitcode -out=pipeline.plan || status=$?
[ "$status" -eq 2 ] || exit "$status" # 0 means no changes

# A new claim erases only a free host, and needs no approval. Post review.md where the approver will read it.
tofu show -json pipeline.plan >pipeline.json
status=0
baremetal report --fail-on-erase --allow-new-claims pipeline.json >review.md || status=$?
cat review.md
[ "$status" -le 1 ] || exit "$status" # the plan could not be reviewed

if [ "$status" -eq 1 ] && [ "${ALLOW_ERASE:-}" != yes ]; then
  echo 'This plan erases data. Read review.md, and run the job again with ALLOW_ERASE=yes to approve it.' >&2
  exit 3
fi
tofu apply -input=false pipeline.plan
