package node

import (
	"cmp"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// This file tells which system is on a machine. Anybody who may deploy the node can replace a claim's system through Ironic,
// and the claim's record then stays as it was.

// Image is an image as it may be stored and shown. A field is empty if it is not known.
type Image struct {
	// URL is redacted. It is empty for a write-only one.
	URL    string `json:"url,omitempty"`
	Digest string `json:"digest,omitempty"`
	// Live says that the image is an ISO, which is booted and not written.
	Live bool `json:"live,omitempty"`
}

// ImageOf is the workload's image.
func ImageOf(w spec.Workload) Image {
	image := Image{URL: spec.RedactURLs(w.URL), Digest: w.Digest(), Live: w.Format == spec.LiveISO}
	if w.WriteOnly {
		image.URL = ""
	}
	return image
}

// InstallResult is what came of an install. It is part of the claim's record, so its JSON names are a stored format.
// Versions before 0.3.0 noted none.
type InstallResult struct {
	// Image is the one that was written. Where the claim names a checksum list, its digest is the one that the list had then.
	Image Image `json:"image,omitzero"`
	// At is when the install ended. It is empty for an imported system.
	At Instant `json:"at,omitempty"`
	// Receipt is the node's deploy receipt after the install, which any later deploy moves.
	Receipt Instant `json:"receipt,omitempty"`
	// Foreign says that somebody else's deploy took the place of the one that the claim had announced.
	Foreign bool `json:"foreign,omitempty"`
	// Overwritten says that a reinstall may have written over the system, and that Ironic has lost its trace of that since.
	Overwritten bool `json:"overwritten,omitempty"`
}

// Completed is an announced install with its result, once the node shows that it has happened. An undo announces an install
// that has its result already, and only renews the receipt.
func (n *Node) Completed(install Install) *Install {
	result := &install.Result
	if isUndo := n.Claim != nil && n.Claim.Installed != nil && spec.Same(*n.Claim.Installed, install); !isUndo {
		result.At, result.Foreign = n.StateChangedAt, result.Foreign || n.showsOtherImage(install) || n.lacksConfigDrive(install)
	}
	result.Receipt = n.Receipts.Deploy
	return &install
}

// showsOtherImage reports whether instance_info names an image that is not the install's.
func (n *Node) showsOtherImage(install Install) bool {
	shown := n.Source
	sameDigest := shown.Digest != "" && shown.Digest == install.Workload.Digest()
	return shown.URL != "" && shown.URL != install.Workload.URL && shown.URL != install.Result.Image.URL && !sameDigest
}

// lacksConfigDrive reports whether the node was deployed without the config drive that the install would have had. Such a
// system has the claim's image, but none of its users, keys or addresses.
func (n *Node) lacksConfigDrive(install Install) bool {
	return install.Workload.TakesConfigDrive() && !n.Receipts.ConfigDrive
}

// SystemReplaced reports whether somebody has deployed the host again since its claim's install, with any image.
func (n *Node) SystemReplaced() bool {
	record, install := n.BoundClaim(), n.Installed()
	if install == nil || !n.State.Running() || record.Pending != nil && !n.PendingDone() {
		return false
	}
	result := install.Result
	if result.Foreign || result.Receipt.Before(n.Receipts.Deploy) {
		return true
	}
	// A live ISO leaves no receipt, and Ironic's policy may hide receipts. Only the image in instance_info tells then. It
	// counts if a deploy has stored a config drive since it was named, and if no backup has brought it back.
	receiptsTell := result.Receipt != "" && n.Receipts.Deploy != "" && !n.Source.Live
	wasDeployed := n.Receipts.ConfigDrive || n.Source.Live
	return !receiptsTell && wasDeployed && record.RestoredTo == "" && n.showsOtherImage(*install)
}

// ReinstallMayHaveWritten reports whether the claim's reinstall has begun and not ended well, and is not known to have left the
// old system alone. Work that is still under way may write at any moment.
func (n *Node) ReinstallMayHaveWritten() bool {
	record := n.BoundClaim()
	if record.Installed == nil || record.Pending == nil || spec.Same(record.Pending, record.Installed) {
		return false
	}
	return n.State.In(Deploying, DeployWait) || n.State == DeployFailed && !record.Intact.Shows(n)
}

// System is what is known of the system on a claim's host. A field is empty if it is not known.
type System struct {
	Image
	At              Instant
	UserDataVersion string
}

// System describes what is on the root disk of a claimed host. It is nil if nothing is installed, and while a deploy that
// may have written to the disk has not ended well.
func (n *Node) System() *System {
	install := n.Installed()
	switch {
	case install == nil, install.Result.Overwritten, n.State.Deployed() && !n.State.Running() && !n.Claim.Intact.Shows(n):
		return nil
	case n.SystemReplaced():
		return &System{Image: n.Source}
	}
	image := cmp.Or(install.Result.Image, ImageOf(install.Workload))
	return &System{Image: image, At: install.Result.At, UserDataVersion: install.UserDataVersion}
}
