package claim

import "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"

// When Terraform replaces a tainted claim, it gives the destroy none of the claim's private state. The claim then cannot
// tell whether Ironic has been restored from a backup, so what the node says may be older than the data on the disks.
// This file keeps such a destroy from succeeding without the erase that its plan has announced.

// erasesWithoutMemory reports whether the plan has announced an erase, and the claim has no record from its state.
func (d decision) erasesWithoutMemory() bool { return d.want.Permit.Erase != "" && d.want.Prior == nil }

// checkEraseIsKnown stops such a destroy at its start if the node shows no data of the claim's to erase.
func (d decision) checkEraseIsKnown() step.Step {
	if !d.erasesWithoutMemory() || d.Run.Wrote || d.hasData() || d.want.HasBegunRelease(d.Node) {
		return step.Step{}
	}
	return d.stopForMissedErase("the plan announced an erase of its data, and Ironic has no record of that data")
}

// doubtsProof reports whether a proof on the node may be from before the claim's install. It is false once the run has let go
// of the host, since the proof is then the run's own.
func (d decision) doubtsProof() bool {
	return d.erasesWithoutMemory() && !d.Node.State.Deployed() && !d.Sent(letGoKey)
}

// doubtsOwnProof reports whether a node with the release's mark has a proof that this run has not seen made. A backup may have
// brought back both from an earlier release, after which the claim was installed there again.
func (d decision) doubtsOwnProof() bool {
	return d.want.MemoryWithheld && d.doubtsProof() && d.Run.Cleaning.End == nil && d.DropProof().Action != nil
}

// dropDoubtfulProof removes such a proof, so that the release erases the host itself.
func (d decision) dropDoubtfulProof() step.Step {
	if !d.doubtsProof() {
		return step.Step{}
	}
	return d.DropProof()
}
