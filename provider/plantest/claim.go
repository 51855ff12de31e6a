package plantest

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	coreclaim "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/claim"
)

// ImageOf sets a claim's image to a file of this name.
func ImageOf(name string) Arguments {
	return Arguments{"image": `{"url": "http://images.example/` + name + `", "checksum": "http://images.example/SHA256SUMS"}`}
}

// A claim with an image, and the change that removes the image.
var (
	ClaimArguments = ImageOf("one").With(Arguments{"name": `"web"`})
	NoImage        = Arguments{"image": "null"}
)

// Claim is a claim in state. Its node comes from the core's model of Ironic.
type Claim struct {
	*Planner
	Want  coreclaim.Spec
	Model claim.Model
	Node  *node.Node
	Saved app.Memory
}

// Install plans a new claim, and installs it on the free node in the core's model of Ironic.
func Install(t *testing.T, free *node.Node, config Arguments) *Claim {
	c := &Claim{Planner: New(t, claim.NewResource())}
	model, plan := PlannedModel[claim.Model](t, c.Plan(config))
	c.Model, c.Want = model, claim.PermitOf(plan).Grant(model.Spec(plan, Settings), nil, uuid.NewString())
	c.Want.UID = "22222222-2222-4222-8222-222222222222"

	bind := coreclaim.Next(c.Want, step.Observed{
		Node: free, Fleet: &step.Fleet{Nodes: []*node.Node{free}}, SearchedBinding: true, Image: &step.ImageCheck{},
		Driver: &step.Driver{Assumed: true},
	})
	require.Implements(t, (*step.Write)(nil), bind.Action)
	forecast := c.Want.Foresee(step.Accepted(free, bind.Action.(step.Write)))
	require.Nil(t, forecast.Failure)
	c.Node = forecast.Seen.Node
	c.Refresh()
	return c
}

// InstallOnNewHost is Install on a host with HostArguments.
func InstallOnNewHost(t *testing.T, config Arguments) *Claim {
	return Install(t, Enrol(t, HostArguments).Seen.Node, config)
}

// Refresh saves state as it follows from the node.
func (c *Claim) Refresh() {
	c.Model.PlannedActions = nil // the server clears it whenever Terraform loads a state
	c.Model.Observe(c.Want, c.Node)
	c.Saved = c.Saved.OfClaim(c.Want, c.Node)
	Save(c.Planner, c.Model, c.Saved)
}
