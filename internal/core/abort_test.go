package core_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// refusingAborts is an Ironic before API 1.110, at a write that never ends while the machine is on.
type refusingAborts struct {
	*core.Model
	waited time.Duration
	// poweredOffAfter is how long the run had waited when it cut the power.
	poweredOffAfter time.Duration
}

func (r *refusingAborts) Write(ctx context.Context, n *node.Node, w step.Write) (*node.Node, error) {
	if request, _ := w.(step.SetState); request.Verb == node.Abort {
		return nil, errors.New("the requested action cannot be performed")
	}
	if power, _ := w.(step.SetPower); power.Target == node.PowerOff && n.State == node.DeployWait {
		r.poweredOffAfter = r.waited
		r.Node = inState(n, node.DeployFailed) // Ironic's own time limit has passed
		return r.Node, nil
	}
	return r.Model.Write(ctx, n, w)
}

func (r *refusingAborts) Await(ctx context.Context, ref string) (*node.Node, time.Duration, error) {
	if r.Node.Step.Name == node.WriteImageStep && r.Node.State == node.DeployWait {
		r.waited += time.Minute
		return r.Node, time.Minute, nil
	}
	return r.Model.Await(ctx, ref)
}

func TestAWriteThatCannotBeAbortedLosesItsPowerAfterTenMinutes(t *testing.T) {
	want, running := installed()
	hanging, record := *inState(running, node.DeployWait), *running.Claim
	record.Pending, record.Intent = &node.Install{ID: "hanging", Identity: "another image"}, running.Intend(node.OpInstall)
	hanging.Claim, hanging.Step, hanging.Power = &record, node.CurrentStep{Name: node.WriteImageStep}, node.PowerOn
	assert.True(t, want.Foresee(&hanging).Actions().Has(step.Abort))

	ironic := &refusingAborts{Model: core.NewModel(step.Observed{Node: &hanging})}
	want.Permit, want.InstallID = want.UpdatePermit(&hanging), "anew"
	_, failure := (&core.Reconciler{Ironic: ironic}).Run(t.Context(), want.Goal())
	require.Nil(t, failure)
	assert.Equal(t, 10*time.Minute, ironic.poweredOffAfter)
	assert.Equal(t, "anew", ironic.Node.SystemID())
}
