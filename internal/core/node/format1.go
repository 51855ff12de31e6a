package node

import (
	"cmp"
	"encoding/json"
)

// Version 0.1.0 announced work with a timestamp, under another name in each record. This file reads those as intents.

// UnmarshalJSON reads pending_since.
func (r *ClaimRecord) UnmarshalJSON(raw []byte) error {
	type plain ClaimRecord
	stored := struct {
		*plain
		Since Instant `json:"pending_since"`
	}{plain: (*plain)(r)}
	err := json.Unmarshal(raw, &stored)
	if r.Pending != nil && r.Intent == (Intent{}) {
		r.Intent = Intent{Operation: OpInstall, Since: stored.Since}
	}
	return err
}

// UnmarshalJSON reads since. Whether the job is a cleaning or a servicing makes no difference to such an intent.
func (j *Job) UnmarshalJSON(raw []byte) error {
	type plain Job
	stored := struct {
		*plain
		Since Instant `json:"since"`
	}{plain: (*plain)(j)}
	err := json.Unmarshal(raw, &stored)
	if stored.Since != "" {
		j.Intent = Intent{Operation: OpClean, Since: stored.Since}
	}
	return err
}

// UnmarshalJSON reads before.
func (r *InspectionRecord) UnmarshalJSON(raw []byte) error {
	type plain InspectionRecord
	stored := struct {
		*plain
		Before Instant `json:"before"`
	}{plain: (*plain)(r)}
	err := json.Unmarshal(raw, &stored)
	if r.Begun {
		r.Intent = cmp.Or(r.Intent, Intent{Operation: OpInspect, Receipt: stored.Before.Seconds()})
	}
	return err
}

// UnmarshalJSON reads before.
func (r *PowerRecord) UnmarshalJSON(raw []byte) error {
	type plain PowerRecord
	stored := struct {
		*plain
		Before Instant `json:"before"`
	}{plain: (*plain)(r)}
	err := json.Unmarshal(raw, &stored)
	if r.Phase == Resetting {
		r.Intent = cmp.Or(r.Intent, Intent{Operation: OpReset, Power: stored.Before})
	}
	return err
}

// showsByTime judges such an intent as its writer would have, so that an upgrade repeats no install. Only a rebuild that
// no agent has been asked about since is known not to have happened.
func (n *Node) showsByTime(intent Intent) bool {
	if intent.Operation == OpInstall {
		if !n.State.Running() || n.BoundClaim().Installed == nil {
			return n.State.Running()
		}
		if asked := n.Receipts.Deploy.Seconds(); asked != "" && asked < intent.Since.Seconds() {
			return false
		}
	}
	return !intent.Since.Same(n.StateChangedAt) && n.Trouble.Kind != NoFreeWorker
}
