package core_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// strictPorts is the model with the rules that Ironic has for ports and port groups from API 1.102.
type strictPorts struct{ *core.Model }

func (s strictPorts) Write(ctx context.Context, n *node.Node, w step.Write) (*node.Node, error) {
	var err error
	switch w := w.(type) {
	case step.CreatePort:
		err = s.join(w.Port)
	case step.UpdatePort:
		if err = s.join(w.To); !n.State.In(node.Enroll, node.Manageable) {
			err = errors.New("the node's state allows no change of connection")
		} else if w.To.Group != "" && w.To.PhysicalNetwork != w.From.PhysicalNetwork {
			err = errors.New("a member's physical network cannot change")
		}
	case step.CreatePortGroup:
		err = s.checkAddress(w.Group)
	case step.UpdatePortGroup:
		err = s.checkAddress(w.To)
	case step.DeletePortGroup:
		if slices.ContainsFunc(s.Ports, func(port node.Port) bool { return port.Group == w.UUID }) {
			err = errors.New("the group has members")
		}
	}
	if err != nil {
		return nil, err
	}
	return s.Model.Write(ctx, n, w)
}

func (s strictPorts) join(port node.Port) error {
	i := slices.IndexFunc(s.PortGroups, func(group node.PortGroup) bool { return group.UUID == port.Group })
	switch {
	case port.Group == "":
		return nil
	case i < 0:
		return errors.New("there is no such group")
	case s.PortGroups[i].PhysicalNetwork == "":
		s.PortGroups[i].PhysicalNetwork = port.PhysicalNetwork
	}
	if s.PortGroups[i].PhysicalNetwork != port.PhysicalNetwork || slices.ContainsFunc(s.Ports, func(other node.Port) bool {
		return other.Group == port.Group && other.PhysicalNetwork != port.PhysicalNetwork
	}) {
		return errors.New("the group is on another physical network")
	}
	return nil
}

func (s strictPorts) checkAddress(group node.PortGroup) error {
	if slices.ContainsFunc(s.PortGroups, func(other node.PortGroup) bool {
		return other.UUID != group.UUID && other.MAC == group.MAC && group.MAC != ""
	}) {
		return errors.New("another group has the address")
	}
	return nil
}

func drawWiring(t *rapid.T) spec.Wiring {
	oneOf := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "") }
	wiring := spec.Wiring{Ports: map[string]spec.Port{}, Groups: map[string]spec.PortGroup{}}
	networks := map[string]string{"": oneOf("", "a", "b"), "bond0": oneOf("", "a", "b"), "bond1": oneOf("", "a", "b")}
	for _, mac := range []string{"mac1", "mac2", "mac3"} {
		group := oneOf("undeclared", "", "bond0", "bond1")
		if group == "undeclared" {
			continue
		}
		link := rapid.SampledFrom([]spec.Switch{{}, {ID: "s", Port: "1"}, {ID: "s", Port: "2", Name: "tor"}}).Draw(t, "switch")
		if wiring.Ports[mac] = (spec.Port{PhysicalNetwork: networks[group], Switch: link, Group: group}); group != "" {
			wiring.Groups[group] = spec.PortGroup{Mode: oneOf("802.3ad", "active-backup"), Properties: spec.Settings{oneOf("miimon", "updelay"): "1"}}
		}
	}
	return wiring
}

func TestAnyWiringFollowsAnyOther(t *testing.T) {
	operator, free := enrolled()
	operator.BootMAC = "mac2"
	foreign := node.Port{UUID: "foreign", MAC: "mac4", PhysicalNetwork: "c", Switch: spec.Switch{ID: "lldp", Port: "7"}}
	rapid.Check(t, func(t *rapid.T) {
		ironic := strictPorts{core.NewModel(step.Observed{Node: free, Ports: &[]node.Port{foreign}})}
		apply := func(state node.State) core.Outcome {
			ironic.Node = inState(ironic.Node, state)
			outcome, failure := (&core.Reconciler{Ironic: ironic}).Run(context.Background(), operator.Goal())
			require.Nil(t, failure)
			return outcome
		}
		for _, state := range []node.State{node.Manageable, rapid.SampledFrom([]node.State{node.Active, node.Manageable}).Draw(t, "state"), node.Available} {
			operator.Wiring = drawWiring(t)
			require.Equal(t, step.NoEffect, apply(state).Effect())
			require.Empty(t, apply(state).Steps)
		}

		n, ports := ironic.Node, map[string]spec.Port{}
		assert.True(t, n.Host.Wiring.Former.IsZero() && !n.Host.Wiring.Due, "the change is complete")
		assert.Contains(t, ironic.Ports, foreign)
		for _, port := range spec.Without(ironic.Ports, foreign) {
			found := spec.Port{PhysicalNetwork: port.PhysicalNetwork, Switch: port.Switch}
			for _, group := range ironic.PortGroups {
				if group.UUID == port.Group {
					found.Group, _ = n.DeclaredName(group)
					assert.Equal(t, operator.Wiring.Groups[found.Group], spec.PortGroup{Mode: group.Mode, Properties: group.Properties})
					assert.Contains(t, operator.Wiring.Members(found.Group), group.MAC)
				}
			}
			ports[port.MAC] = found
		}
		if _, declared := operator.Wiring.Ports["mac2"]; !declared {
			assert.Zero(t, ports["mac2"], "the boot port stays, with no details")
			delete(ports, "mac2")
		}
		assert.Equal(t, operator.Wiring.Ports, ports)
		assert.Len(t, ironic.PortGroups, len(operator.Wiring.Groups))
	})
}
