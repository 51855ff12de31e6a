package node

import (
	"bytes"
	"cmp"
	"encoding/json"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// This file reads the records of earlier versions. Version 0.1.0 announced work with a timestamp, under another name in
// each record, and those become intents.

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

// UnmarshalJSON reads since, and gives a kind to a job that has none. It takes every job for a cleaning. A servicing is
// known by its place in the record.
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
	switch {
	case j.Kind != "":
	case j.RAID != nil:
		j.Kind = JobRAID
	case len(j.Flash) > 0:
		j.Kind = JobFirmware
	default:
		j.Kind = JobSettings
	}
	return err
}

// UnmarshalJSON reads before.
func (r *InspectionRecord) UnmarshalJSON(raw []byte) error {
	type plain InspectionRecord
	stored := struct {
		*plain
		Before Instant `json:"before"`
		begun
	}{plain: (*plain)(r)}
	err := json.Unmarshal(raw, &stored)
	if stored.Begun {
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

// begun is how versions before 0.3.0 said, in each job's own part of the record, that the host was reserved for that job.
type begun struct {
	Begun bool `json:"begun"`
}

// UnmarshalJSON reads full_erase, the only cleaning mode that version 0.2.0 stored, and begun.
func (r *HostRecord) UnmarshalJSON(raw []byte) error {
	type plain HostRecord
	stored := struct {
		*plain
		FullErase bool `json:"full_erase"`
	}{plain: (*plain)(r)}
	if err := json.Unmarshal(raw, &stored); err != nil {
		return err
	}
	if stored.FullErase {
		r.Cleaning = spec.CleanFull
	}
	if !bytes.Contains(raw, []byte(`"begun"`)) {
		return nil // this spares a fleet's records a second reading
	}

	var jobs struct{ Inspection, Preparation, Erase begun }
	err := json.Unmarshal(raw, &jobs)
	switch {
	case jobs.Erase.Begun:
		r.ReservedFor = JobFullErase
	case jobs.Inspection.Begun:
		r.ReservedFor = JobInspection
	case jobs.Preparation.Begun:
		r.ReservedFor = JobFirmware // any of the preparing kinds will do, since the next job reserves the host anew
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
