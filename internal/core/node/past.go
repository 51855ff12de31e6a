package node

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Past is a host's last claims, installs and erases, as JSON. Few runs need it, so it is parsed only on demand.
//
// It is kept in instance_info, which whoever holds the host may write, a lessee too. An undeploy empties that field, so
// the run that undeploys writes the past back. If another tool undeploys the host, the past begins anew with a gap.
type Past string

// PastEvent is one thing that has happened to a host. Its JSON names are part of the stored format.
type PastEvent struct {
	Kind PastKind `json:"kind"`
	// At is by Ironic's clock, to the second. Ironic notes no time for a binding, so a claim began at this time or later.
	At string `json:"at,omitempty"`
	// ID tells the event from others of its kind: it is a digest of the claim's uid or the install's id.
	ID string `json:"id,omitempty"`
	// Claim, Manager and Project are set for PastClaim, Image for PastInstall, and Mode for PastErase. Image is redacted.
	Claim   string            `json:"claim,omitempty"`
	Manager string            `json:"manager,omitempty"`
	Project string            `json:"project,omitempty"`
	Image   string            `json:"image,omitempty"`
	Mode    spec.CleaningMode `json:"mode,omitempty"`
}

// PastKind says what has happened.
type PastKind string

// Kinds of event.
const (
	PastClaim   PastKind = "claim"
	PastInstall PastKind = "install"
	PastErase   PastKind = "erase"
	// PastGap stands for any number of events that are not known.
	PastGap PastKind = "gap"
)

// maxPastEvents bounds what every reading of a node carries. That is twenty events, and room for gaps.
const maxPastEvents = 24

// Events are in the order in which they happened. A past that is damaged is one gap.
func (p Past) Events() (events []PastEvent) {
	isUnknown := func(e PastEvent) bool {
		return !slices.Contains([]PastKind{PastClaim, PastInstall, PastErase, PastGap}, e.Kind)
	}
	if p != "" && (json.Unmarshal([]byte(p), &events) != nil || len(events) > maxPastEvents || slices.ContainsFunc(events, isUnknown)) {
		return []PastEvent{{Kind: PastGap}}
	}
	return events
}

// pastOf encodes the events. If there are too many, it replaces the oldest with a gap. The latest event of each kind stays,
// so that many installs do not push out the claim that made them.
func pastOf(events []PastEvent) Past {
	if len(events) == 0 {
		return ""
	}
	isRepeatedGap := func(a, b PastEvent) bool { return a.Kind == PastGap && b.Kind == PastGap }
	for events = slices.CompactFunc(events, isRepeatedGap); len(events) > maxPastEvents; events = slices.CompactFunc(events, isRepeatedGap) {
		superseded := 0
		for events[superseded].Kind == PastGap || !slices.ContainsFunc(events[superseded+1:], events[superseded].isOfKind) {
			superseded++
		}
		events[superseded] = PastEvent{Kind: PastGap}
	}
	return Past(spec.Encode(events))
}

func (e PastEvent) isOfKind(other PastEvent) bool { return e.Kind == other.Kind }

// LastClaim is the id of the latest claim, or empty if that is not known.
func (p Past) LastClaim() string {
	for _, event := range slices.Backward(p.Events()) {
		if event.Kind == PastClaim || event.Kind == PastGap {
			return event.Claim
		}
	}
	return ""
}

// Anonymous is the past without the names in it, for a host that passes to another project.
func (p Past) Anonymous() Past {
	events := p.Events()
	for i := range events {
		events[i].Claim, events[i].Manager, events[i].Project, events[i].Image = "", "", "", ""
	}
	return pastOf(events)
}

// With returns the past with the events that it still lacks: the node's last erase, and the claim and the install in the
// given record, which may be nil. Both sources are reliable, since an erase is noted only on proof, and an install is
// recorded only once it has happened.
func (p Past) With(n *Node, claim *ClaimRecord) Past {
	events := p.Events()
	if p == "" && n.HasBeenUsed() {
		events = []PastEvent{{Kind: PastGap}}
	}
	if note := n.LastErase(); note != nil {
		events = withLatest(events, PastEvent{Kind: PastErase, At: note.Time.UTC().Format(time.RFC3339), Mode: note.Mode})
	}
	if claim != nil && !claim.Tentative {
		events = withLatest(events, PastEvent{
			Kind: PastClaim, At: claim.Began.Seconds(), ID: spec.ShortDigest(claim.UID),
			Claim: claim.ID.String(), Manager: claim.Manager, Project: claim.Project,
		})
		if claim.Installed != nil {
			events = withLatest(events, n.installEvent(claim.Installed))
		}
	}
	if n.SystemReplaced() {
		events = append(events, PastEvent{Kind: PastGap}) // somebody else has deployed the host, perhaps more than once
	}
	return pastOf(events)
}

// installEvent has a time only while the node's own record still announces the install. Later, the last change of the
// node's state may have been another.
func (n *Node) installEvent(install *Install) PastEvent {
	event := PastEvent{Kind: PastInstall, ID: spec.ShortDigest(install.ID), Image: ImageOf(install.Workload).URL}
	if pending := n.BoundClaim().Pending; pending != nil && pending.ID == install.ID {
		event.At = n.StateChangedAt.Seconds()
	}
	return event
}

// History is the host's past as far as the node shows it. Credentials of a lessee get only what has happened since the last
// claim that was not their project's.
func (n *Node) History() []PastEvent {
	var holder *ClaimRecord
	if claim := n.BoundClaim(); claim.UID != "" {
		claim.Installed, holder = n.Installed(), &claim
	}
	events := n.withoutFormerMachinesErases(n.Past.With(n, holder)).Events()
	if !n.Borrowed() {
		return events
	}
	own := len(events)
	for i, event := range slices.Backward(events) {
		if event.Kind == PastClaim && event.Project != n.SeenBy {
			break
		} else if event.Kind == PastClaim {
			own = i
		}
	}
	if own == 0 {
		return events
	}
	return slices.Concat([]PastEvent{{Kind: PastGap}}, events[own:])
}

// withoutFormerMachinesErases puts a gap for each erase from before the host got another machine, as it says nothing of this one.
func (n *Node) withoutFormerMachinesErases(past Past) Past {
	events := past.Events()
	for i, event := range events {
		if event.Kind == PastErase && n.IsOfFormerMachine(Instant(event.At)) {
			events[i] = PastEvent{Kind: PastGap}
		}
	}
	return pastOf(events)
}

// withLatest appends the event, unless it is already the latest of its kind. An erase is known by its time.
func withLatest(events []PastEvent, event PastEvent) []PastEvent {
	for _, earlier := range slices.Backward(events) {
		if earlier.Kind != event.Kind {
			continue
		}
		resumed := event.Kind == PastClaim && earlier.Claim == event.Claim && earlier.At == event.At // a resumed create has a new uid
		if resumed || earlier.ID == event.ID && (event.Kind != PastErase || earlier == event) {
			return events
		}
		break
	}
	return append(events, event)
}
