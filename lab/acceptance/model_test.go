package acceptance

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	coreclaim "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	corehost "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	corenode "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// Plans come from the core's model of Ironic. These tests hold that model against the real one.

// modelledFacts are what the decisions read of a node after a write.
type modelledFacts struct {
	State                                                  corenode.State
	Power                                                  corenode.PowerState
	InstanceUUID, DeployOverride, Traits                   string
	Maintenance, Retired, CleansByItself, HasClaim         bool
	Cleaned, Deployed, Serviced, Inspected, HasConfigDrive bool
}

func factsOf(before, after *corenode.Node) modelledFacts {
	return modelledFacts{
		State: after.State, Power: after.Power, InstanceUUID: after.InstanceUUID, DeployOverride: after.DeployOverride,
		Traits:      string(spec.Encode(slices.Sorted(slices.Values(after.Traits)))),
		Maintenance: after.Maintenance, Retired: after.Retired, CleansByItself: after.CleansByItself(), HasClaim: after.Claim != nil,
		Cleaned: after.Receipts.Clean != before.Receipts.Clean, Deployed: after.Receipts.Deploy != before.Receipts.Deploy,
		Serviced: after.Receipts.Service != before.Receipts.Service, Inspected: after.InspectedAt != before.InspectedAt && after.InspectedAt != "",
		HasConfigDrive: after.Receipts.ConfigDrive,
	}
}

// comparingIronic lets each write run to its end, and compares the node with what the model has made of the write.
type comparingIronic struct {
	*ironic.Client
	w     *world
	verbs *[]corenode.Verb
}

func (c comparingIronic) Write(ctx context.Context, before *corenode.Node, write step.Write) (*corenode.Node, error) {
	reply, err := c.Client.Write(ctx, before, write)
	if _, deleted := write.(step.DeleteNode); err != nil || before == nil || deleted {
		return reply, err
	}
	var after *corenode.Node
	c.w.eventually("Ironic to finish", func() bool {
		after, err = c.Node(ctx, before.UUID)
		return err != nil || !after.Busy()
	})
	require.NoError(c.w.t, err)

	modelled, found := factsOf(before, step.Finished(step.Accepted(before, write))), factsOf(before, after)
	request, isVerb := write.(step.SetState)
	if isVerb {
		*c.verbs = append(*c.verbs, request.Verb)
	}
	if before.State == corenode.Enroll || request.Verb == corenode.Inspect {
		modelled.Power = found.Power // the model cannot know it before the first login, and a site's settings decide it after an inspection
	}
	assert.Equal(c.w.t, modelled, found, "%T %s from %s", write, request.Verb, before.State)
	return reply, nil
}

// Await says that the run has not lost sight of the node, because Write has watched it to the end of its work. Otherwise
// an erase that takes over ten seconds, as on a busy machine, would count as one whose end nobody saw.
func (c comparingIronic) Await(ctx context.Context, ref string) (*corenode.Node, time.Duration, error) {
	n, waited, err := c.Client.Await(ctx, ref)
	if n != nil {
		n = new(*n)
		n.UnchangedUntil = time.Now()
	}
	return n, waited, err
}

func TestTheModelEndsEachWriteAsIronicDoes(t *testing.T) {
	onEach(t, []setup{{}, {Release: site.Ironic29}}, func(w *world, _ setup) {
		var verbs []corenode.Verb
		applier := coreApplierOf(w, sweptManagerName(w))
		applier.wrap = func(client *ironic.Client) core.Ironic { return comparingIronic{client, w, &verbs} }
		server := w.server("a")
		a := func(tag string) sweptHost {
			return sweptHost{name: "a", server: server, lines: []string{"# " + tag}, set: func(h *corehost.Spec) {
				h.Inspection = spec.InspectAgent
				h.Firmware = spec.FirmwareConfig{Settings: spec.Settings{"AssetTag": tag}, SettingsOnReboot: true}
			}}
		}
		web := func(mode spec.ReprovisionMode, install, reboot string) sweptClaim {
			return sweptClaim{lines: []string{"# " + install + reboot}, set: func(c *coreclaim.Spec) {
				c.ReprovisionMode, c.ReprovisionTrigger, c.Power.RebootTrigger = mode, install, reboot
			}}
		}
		for _, config := range []sweptConfig{
			{a("1"), web(spec.ByRebuild, "1", "1")},
			{a("1"), web(spec.ByRebuild, "2", "1")},
			{a("2"), web(spec.ByRebuild, "2", "2")},
			{a("2"), web(spec.ByCleaning, "3", "2")},
			nil,
		} {
			require.NoError(w.t, applier.apply(w.t.Context(), config, false))
		}
		assert.Subset(w.t, verbs, []corenode.Verb{
			corenode.Manage, corenode.Inspect, corenode.Clean, corenode.Provide, corenode.Deploy, corenode.Rebuild, corenode.Service, corenode.Undeploy,
		})
	})
}

func TestIronicTakesEachVerbWhereTheModelDoes(t *testing.T) {
	w := shared(t)
	w.workspace().apply(fakeHost("a"))
	n, client := w.node("a"), ironic.New(ironic.Config{Endpoint: w.Endpoint})
	steps := map[corenode.Verb]spec.DriverSteps{corenode.Clean: {Erase: spec.CleanMetadata}}
	for _, state := range []corenode.State{
		corenode.Enroll, corenode.Manageable, corenode.InspectFailed, corenode.CleanFailed, corenode.Available, corenode.DeployFailed,
		corenode.Active, corenode.TeardownFailed, corenode.AdoptFailed, corenode.Rescue, corenode.RescueFailed, corenode.UnrescueFailed,
		corenode.ServiceFailed,
	} {
		for _, verb := range []corenode.Verb{
			corenode.Manage, corenode.Inspect, corenode.Provide, corenode.Deploy, corenode.Rebuild, corenode.Undeploy, corenode.Adopt,
			corenode.Clean, corenode.Service,
		} {
			request := step.SetState{Verb: verb, Steps: steps[verb]}
			if step.Refusal(&corenode.Node{State: state}, request) != nil {
				continue // a verb that the model refuses is never planned, and a plan that needs it says so
			}
			require.NoError(t, w.ForceState(t.Context(), n.ref, string(state), "", ""))
			n.set("/instance_info/image_source", w.ImageURL) // Ironic 39 fails on a rebuild with no image
			before, err := client.Node(t.Context(), n.ref)
			require.NoError(t, err)
			w.eventually("Ironic to have time for "+string(verb), func() bool {
				_, err = client.Write(t.Context(), before, request)
				return !errors.Is(err, step.ErrBusy)
			})
			assert.NoError(t, err, "%s from %s", verb, state)
			w.eventually("Ironic to finish", func() bool {
				after, err := client.Node(t.Context(), n.ref)
				return err == nil && !after.Busy()
			})
		}
	}

	first, second := spec.ID{Namespace: w.namespace, Name: "first"}.Binding(), spec.ID{Namespace: w.namespace, Name: "second"}.Binding()
	for _, binding := range []string{"", first, first, second} {
		before, err := client.Node(t.Context(), n.ref)
		require.NoError(t, err)
		update := step.UpdateNode{InstanceUUID: &binding}
		_, err = client.Write(t.Context(), before, update)
		assert.Equal(t, step.Refusal(before, update) != nil, errors.Is(err, step.ErrConflict), "binding %q over %q: %v", binding, before.InstanceUUID, err)
	}
}
