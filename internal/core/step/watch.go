package step

import (
	"cmp"
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// watchGap is the longest that a run may lose sight of a cleaning and still say how it ended. An abort leaves only
// last_error behind, which a power sync clears, and from then on looks like a success.
const watchGap = 10 * time.Second

// Cleaning is what a run has seen of the node's latest cleaning.
type Cleaning struct {
	// Requested says that Ironic has accepted this run's request for it.
	Requested bool
	// BySite says that it is the site's automated cleaning.
	BySite bool
	// Work is what its steps do, as far as the run knows them.
	Work node.CleanWork
	// Receipt is the node's cleaning receipt from when the steps were seen running. Before is the receipt from before the
	// cleaning, for use while Receipt is empty.
	Receipt, Before node.Instant
	// End is the node as it was first seen after the cleaning. Watched says that the run had last looked so shortly before
	// that it cannot have missed a failure.
	End     *node.Node
	Watched bool

	begun bool
}

// Accept notes a write that Ironic has accepted for the node.
func (r *Run) Accept(w Write, n *node.Node) {
	request, _ := w.(SetState)
	if request.Verb == node.Deploy || request.Verb == node.Rebuild {
		r.InstallWipe = InstallWipe{watched: request.Steps.Erase != ""}
	}
	bySite := (request.Verb == node.Provide || request.Verb == node.Undeploy) && n.CleansByItself()
	if request.Verb == node.Clean || bySite {
		r.Cleaning = Cleaning{Requested: true, BySite: bySite, Work: node.WorkOf(request.Steps), Before: n.Receipts.Clean, begun: true}
	}
}

// Vouch remembers the node's valid proof of an erase before a write that switches or boots the machine. The write outdates
// the proof's stamp but puts no data on the disks, so the run may renew the proof afterwards.
func (r *Run) Vouch(w Write, n *node.Node) {
	request, _ := w.(SetState)
	_, switches := w.(SetPower)
	if !switches && !slices.Contains([]node.Verb{node.Provide, node.Inspect, node.Clean}, request.Verb) || request.Steps.RAID != nil {
		return
	}
	if proof, valid := n.Proof(); valid {
		r.Vouched = Vouched{proof, n.DiskBasis()}
	}
}

// Vouched is a proof that only the run's own work has outdated, and the disks that it was for.
type Vouched struct {
	Proof node.EraseNote
	Basis string
}

// See updates what the run knows of the latest cleaning, the latest install and the host's past. gap is the time since the run
// last saw the node.
func (r *Run) See(n *node.Node, gap time.Duration) {
	c := &r.Cleaning
	r.Past = cmp.Or(n.Past, r.Past)
	r.InstallWipe.see(n, gap)
	if n.State.Deployed() {
		r.Vouched = Vouched{}
	}
	if !n.State.In(node.Cleaning, node.CleanWait, node.CleanHold) {
		if c.begun && c.End == nil && n.State != node.Deleting {
			c.End, c.Watched = n, gap <= watchGap
			r.SiteHasCleaned = r.SiteHasCleaned || c.BySite && n.State.Idle() && n.LastError == ""
		}
		return
	}

	sameReceipt := c.Receipt != "" && c.Receipt == n.Receipts.Clean
	if !c.begun || c.End != nil || gap > watchGap && !sameReceipt {
		*c = Cleaning{Before: n.Receipts.Clean, begun: true} // it may be another than the one that was seen before
	}
	c.BySite = n.TargetState == node.Available && n.CleansByItself()
	switch {
	case n.CleanWork.Running:
		c.Work, c.Receipt = n.CleanWork, n.Receipts.Clean
	case n.State == node.CleanWait:
		c.Work, c.Receipt = n.CleanWork, "" // in state "cleaning", Ironic may still show the steps of an earlier one
	}
}

// ReadHistory fills History.
type ReadHistory struct{ question }

// History has the events of the node's cleanings, deploys and servicings, and its errors, oldest first. It is empty
// where Ironic keeps none, or does not show it.
type History []Event

// Event is an entry of Ironic's history.
type Event struct {
	Kind EventKind
	At   node.Instant
}

// EventKind says what an event means for the proof of an erase.
type EventKind int

// Kinds of event.
const (
	// ErrorEvent is any failure.
	ErrorEvent EventKind = iota
	// EraseBegan is the start of a cleaning whose steps touch the disks. Ironic notes a start only if it need not wait
	// for a ramdisk.
	EraseBegan
	// BurnInBegan is the same for a cleaning that runs a test.
	BurnInBegan
	CleaningSucceeded
	// InstalledWithWipe and InstalledWithoutWipe are the end of a deploy that has succeeded.
	InstalledWithWipe
	InstalledWithoutWipe
	// OtherWork is the start of any other cleaning or of a deploy, or the start or end of a servicing.
	OtherWork
)
