package rescue

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// On reports whether the node bears this rescue's record.
func (s Spec) On(n *node.Node) bool { return n != nil && n.Rescue != nil && n.Rescue.UID == s.UID }

// Record is the node's record if that is this rescue's, and else the prior one. The prior one also counts if a backup has
// brought back the record of a create that state has seen finish.
func (s Spec) Record(n *node.Node) *node.RescueRecord {
	if !s.On(n) || n.Rescue.Unfinished && s.Prior != nil && s.Prior.UID == s.UID && !s.Prior.Unfinished {
		return s.Prior
	}
	return n.Rescue
}

// Active reports whether the machine runs the rescue system, as far as is known.
func (s Spec) Active(seen step.Observed) bool {
	d := decide(s, seen)
	return d.inForce() && d.record.Phase == "" && d.runs()
}

// DriveQuestion is what a refresh asks the BMC about its drive. It reports false if a refresh may not, or need not, ask.
func (s Spec) DriveQuestion(n *node.Node) (q step.ReadDrive, asks bool) {
	if n != nil {
		q, asks = decide(s, step.Observed{Node: n}).readDrive().Action.(step.ReadDrive)
	}
	return q, asks
}

// sameSystem reports whether the host still has the system that the rescue was begun for, and no other rescue.
func (d decision) sameSystem() bool {
	n, r := d.Node, d.record
	switch {
	case n == nil:
		return false
	case d.want.On(n):
		return n.CurrentRescue() != nil
	}
	return r.UID != "" && n.State.Running() && n.Rescue == nil && r.System == n.SystemID() && (r.System != "" || r.Consumer == n.Consumer())
}

// inForce reports whether the rescue still holds, or else something has ended it. If its record is gone from the node, the
// rescue holds only on positive evidence.
func (d decision) inForce() bool {
	switch n := d.Node; {
	case !d.sameSystem():
		return false
	case d.want.On(n):
		return true
	case d.record.Kind == node.RescueByISO:
		// Adopting a lost host ejects the ISO, and the system that was booted from it runs on.
		adoptedSince := d.record.Phase == "" && n.HostRecord().Parked == node.ParkedAfterLoss && n.Receipts.Deploy == ""
		return adoptedSince || d.Drive != nil && d.Drive.Medium == step.DataMedium && (n.DataImage == nil || d.Drive.BootsFromIt || d.ironicIsBehind())
	default:
		return n.State.Rescued()
	}
}

// ironicIsBehind reports whether the node is from before the boot of the rescue system, as after a restore from a backup.
func (d decision) ironicIsBehind() bool {
	changed := d.Node.PowerChangedAt
	return changed.Before(d.record.Power) || changed == "" && d.record.Power != ""
}

// runs reports whether a rescue system that was booted is still up. The ramdisk does not survive a change of power.
func (d decision) runs() bool {
	n := d.Node
	if d.record.Kind == node.RescueByISO {
		return n.Power == node.PowerOn && (d.Drive.MayHaveData() || d.Tried(step.InsertKey))
	}
	return n.State == node.Rescue && (!n.HasRescueRamdisk() || n.Power == node.PowerOn && n.PowerChangedAt.Same(d.record.Power))
}

func (d decision) whyOver() string {
	const over = "The rescue is over: "
	switch n := d.Node; {
	case n == nil:
		return over + "its host is missing from Ironic."
	case n.Consumer() != "" && n.Consumer() != d.record.Consumer:
		return fmt.Sprintf(over+"host %s now belongs to %s.", n.Label(), n.Consumer())
	case d.sameSystem() || n.CurrentRescue() != nil:
		return over + "somebody else has ended it."
	default:
		return over + "host " + n.Label() + " has been released or reinstalled."
	}
}

// CanRestore reports whether the end of a rescue can attach the data image again. Its record lacks the credentials and
// signature of its URL.
func CanRestore(image *node.DataImageRecord) bool {
	return image != nil && image.Phase == "" && !image.Abandoned && image.URL != "" && !strings.Contains(image.URL, spec.Mask)
}

// Imported is the record that an import starts from. A rescue that was begun with Ironic's own client gets a new one.
func Imported(n *node.Node, uid string) (*node.RescueRecord, *step.Failure) {
	switch {
	case n.CurrentRescue() != nil:
		return n.Rescue, nil
	case n.Unreadable == "" && n.State.Rescued():
		return &node.RescueRecord{UID: uid, Kind: node.RescueByRamdisk, Consumer: n.Consumer(), System: n.SystemID(), Power: n.PowerChangedAt}, nil
	}
	return nil, &step.Failure{
		Kind: step.Refused, Object: "rescue of host " + n.Label(), Step: "be imported",
		Reason: cmp.Or(n.Unreadable, "that host is not in rescue"),
		Advice: "Check the id. To begin a rescue, declare it without importing it.",
	}
}
