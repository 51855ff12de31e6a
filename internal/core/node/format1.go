package node

import (
	"cmp"
	"encoding/json"
)

// Version 0.1.0 announced work with a timestamp, under another name in each record. This file reads those as
// intents, and writes them beside each intent, since that version takes work with no timestamp for done.

// MarshalJSON writes pending_since.
func (r ClaimRecord) MarshalJSON() ([]byte, error) {
	type plain ClaimRecord
	return json.Marshal(struct {
		plain
		Since Instant `json:"pending_since,omitempty"`
	}{plain(r), cmp.Or(r.Intent.Since, r.Intent.At)})
}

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

// MarshalJSON writes since.
func (j Job) MarshalJSON() ([]byte, error) {
	type plain Job
	return json.Marshal(struct {
		plain
		Since Instant `json:"since,omitempty"`
	}{plain(j), cmp.Or(j.Intent.Since, j.Intent.At)})
}

// UnmarshalJSON reads since. Whether the job is a cleaning or a servicing makes no difference to such an intent.
func (j *Job) UnmarshalJSON(raw []byte) error {
	type plain Job
	stored := struct {
		*plain
		Since Instant `json:"since"`
	}{plain: (*plain)(j)}
	err := json.Unmarshal(raw, &stored)
	if j.Intent == (Intent{}) && stored.Since != "" {
		j.Intent = Intent{Operation: OpClean, Since: stored.Since}
	}
	return err
}

// MarshalJSON writes before.
func (r InspectionRecord) MarshalJSON() ([]byte, error) {
	type plain InspectionRecord
	return json.Marshal(struct {
		plain
		Before Instant `json:"before,omitempty"`
	}{plain(r), Instant(r.Intent.Receipt)})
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

// MarshalJSON writes before.
func (r PowerRecord) MarshalJSON() ([]byte, error) {
	type plain PowerRecord
	return json.Marshal(struct {
		plain
		Before Instant `json:"before,omitempty"`
	}{plain(r), r.Intent.Power})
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

// showsByTime judges an intent of 0.1.0 by that version's rule, so that an upgrade repeats no install: the work
// began if the state's timestamp has moved. A rebuild did not, if an agent was last asked for deploy steps before
// the intent.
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
