package app

import (
	"sync"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// With create_before_destroy, the create of a replacement runs while the old object still exists. Terraform tells that
// create nothing of the old object, so it treats it as any namesake: it is refused, or resumes an unfinished one, or
// adopts one under adopt_existing. In the last two cases the destroy that follows must leave the object alone.

// createdObjects has what the creates of one process have made or taken over.
type createdObjects struct {
	// hosts has the UUIDs of nodes.
	hosts sync.Map
	// holds has a placedHold for each hold.
	holds sync.Map
	// claims has the uid of each claim that a create has taken over. The value says whether that claim had a system.
	claims sync.Map
}

type placedHold struct{ hostUUID, key string }

// noteClaim is told the result of each create of a claim.
func (c *createdObjects) noteClaim(want claim.Spec, seen step.Observed) {
	if found := seen.Run.Found; want.RelationTo(found) == claim.Namesake && want.Owns(seen.Node) {
		c.claims.Store(found.BoundClaim().UID, found.Installed() != nil || found.State.Running())
	}
}

// tookOverClaim reports whether a create has taken the claim over, so that there is nothing to release. If the claim had
// a system, it adds an error, because the erase that the plan announced does not take place.
func (c *createdObjects) tookOverClaim(old claim.Spec, report *Report) bool {
	hadSystem, takenOver := c.claims.Load(old.UID)
	switch {
	case !takenOver:
	case hadSystem == true && old.Permit.Erase != "":
		report.fail(&step.Failure{
			Kind: step.Unplanned, Object: old.Goal().Object, Step: step.EraseStep,
			Reason: "the create that replaces it came first, as with create_before_destroy, and has taken over its host with the old data on it",
			Advice: "Apply again, which only removes the old claim from state. To erase the host, then change reprovision_trigger with " +
				"reprovision_mode = \"clean\", or replace the claim without create_before_destroy, also on the resources that depend on it.",
		})
	default:
		report.warnOfTakeOver("Claim " + old.ID.String())
	}
	return takenOver
}

func (r *Report) warnOfTakeOver(subject string) {
	r.warn(subject+" was taken over by its replacement", "The create came before the destroy, as with create_before_destroy, and has gone "+
		"on with what Ironic had. So the destroy has changed nothing, and only removes the old object from state.")
}
