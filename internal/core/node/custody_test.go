package node

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func TestCustodyNamesWhoHasTheHost(t *testing.T) {
	claim := &ClaimRecord{ID: spec.ID{Namespace: "web", Name: "a"}, UID: "1"}
	release := ReleaseTrait(claim.UID)
	for name, c := range map[string]struct {
		node Node
		want Custody
	}{
		"idle":                     {Node{State: Manageable}, Free},
		"reserved for a job":       {Node{State: Cleaning, InstanceUUID: new(Node).HostLock()}, Free},
		"deployed with no binding": {Node{State: Active}, Parked},
		"registered after a loss":  {Node{State: Manageable, Host: &HostRecord{Parked: ParkedAfterLoss}}, Parked},
		"declared as external":     {Node{State: Active, Host: &HostRecord{External: true}}, External},
		"bound by another tool":    {Node{State: Active, InstanceUUID: "theirs"}, Foreign},
		"bound":                    {Node{State: Active, InstanceUUID: claim.Binding(), Claim: claim}, Claimed},
		"kept":                     {Node{State: Available, Retired: true, RetiredReason: KeptReason(claim.ID, claim.UID)}, Claimed},
		"being erased":             {Node{State: CleanWait, Traits: []string{release}}, Releasing},
		"with only the lock left":  {Node{State: Manageable, InstanceUUID: new(Node).ReleaseLock()}, Releasing},
		"erase failed":             {Node{State: CleanFailed, Traits: []string{release}}, ReleaseFailed},
		"given up":                 {Node{State: TeardownFailed, Traits: []string{ReleaseFailedTrait}}, Abandoned},
	} {
		assert.Equal(t, c.want, c.node.Custody(), name)
	}
	assert.Equal(t, Parked, Custody(0), "the zero value is the worst case")
}
