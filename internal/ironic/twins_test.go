package ironic

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func machineAt(t *testing.T, address string) spec.Machine {
	bmc, err := ParseBMC(address)
	require.NoError(t, err)
	return spec.MachineOf(bmc.Driver, bmc.DriverInfo)
}

func TestEverySpellingOfAnAddressIsOneMachine(t *testing.T) {
	const system = "/redfish/v1/Systems/1"
	for first, others := range map[string]map[string]bool{
		"redfish://bmc.example" + system: {
			" Redfish-VirtualMedia://BMC.Example." + system + "/ ": true,
			"idrac-redfish+https://bmc.example:0443" + system:      true,
			"redfish+http://bmc.example//redfish/v1/./systems/%31": true,
			"redfish://bmc.example":                                true,
			"redfish://bmc.example/redfish/v1/Systems/":            true,
			"bmc.example:623": true,
			"redfish://bmc.example/redfish/v1/Systems/2":  false,
			"redfish://bmc.example/redfish/v1/Systems/11": false,
			"redfish://bmc.example:8443" + system:         false,
			"redfish://bmc2.example" + system:             false,
		},
		"192.0.2.1":   {"ipmi://[::ffff:192.0.2.1]:623?privilegelevel=operator": true, "libvirt://192.0.2.1:6230": false},
		"2001:db8::1": {"redfish://[2001:DB8:0:0::0001]" + system: true, "2001:db8::2": false},
	} {
		for other, same := range others {
			assert.Equal(t, same, machineAt(t, first).Is(machineAt(t, other)), "%s and %s", first, other)
		}
	}
	blade := func(target string) spec.Machine {
		return spec.MachineOf("ipmi", spec.Settings{"ipmi_address": "192.0.2.1", "ipmi_bridging": "single", "ipmi_target_address": target})
	}
	assert.True(t, blade("0x82").Is(blade("0x82")))
	assert.False(t, blade("0x82").Is(blade("0x84")))
	assert.Zero(t, spec.MachineOf("fake-hardware", spec.Settings{"ipmi_address": "192.0.2.1"}), "it contacts no BMC")
}

// fleetAt has a node for each address, and resolves no name.
func fleetAt(t *testing.T, addresses ...string) (*Client, *listSource) {
	c, source := clientOf(len(addresses))
	for i, address := range addresses {
		source.nodes[i].Machine = machineAt(t, address)
	}
	c.twins.names.lookUp = func(context.Context, string, string) ([]netip.Addr, error) { return nil, errors.New("no such host") }
	return c, source
}

func twinNames(t *testing.T, c *Client, name, address string, self *node.Node) (names []string) {
	twins, err := c.Twins(t.Context(), step.FindTwins{Machine: machineAt(t, address), ReserveFor: name}, self)
	assert.NoError(t, err)
	for _, twin := range twins {
		names = append(names, twin.Name)
	}
	return names
}

func TestOfTwoNewHostsWithOneAddressOneIsRefused(t *testing.T) {
	c, source := fleetAt(t, "192.0.2.1")
	var refused atomic.Int64
	var searches sync.WaitGroup
	for i := range 1000 {
		searches.Go(func() {
			refused.Add(int64(len(twinNames(t, c, fmt.Sprint("new", i), fmt.Sprint("192.0.2.2:", 1000+i/2), nil))))
		})
	}
	searches.Wait()
	assert.EqualValues(t, 500, refused.Load())
	assert.Equal(t, requestCount{pages: 1, listed: 1}, source.requests())
}

func TestATwinIsReadAfreshBeforeItCounts(t *testing.T) {
	c, _ := fleetAt(t, "192.0.2.1")
	assert.Equal(t, []string{nodeID(0)}, twinNames(t, c, "new", "192.0.2.1", nil))
	assert.Empty(t, twinNames(t, c, nodeID(0), "192.0.2.1", nil), "a host is not its own twin")
	c, source := fleetAt(t, "192.0.2.1")
	require.NoError(t, c.fleet.update(t.Context(), Recent))
	source.remove(nodeID(0))
	assert.Empty(t, twinNames(t, c, "new", "192.0.2.1", nil))
}

func TestTwoHostsMaySwapAddresses(t *testing.T) {
	c, source := fleetAt(t, "192.0.2.1", "192.0.2.2")
	a, b := source.nodes[0], source.nodes[1]
	assert.Equal(t, []string{b.Name}, twinNames(t, c, a.Name, "192.0.2.2", a))
	assert.Equal(t, []string{a.Name}, twinNames(t, c, "new", "192.0.2.1", nil))
	assert.Empty(t, twinNames(t, c, b.Name, "192.0.2.1", b))
	assert.Empty(t, twinNames(t, c, a.Name, "192.0.2.2", a))
}

func TestAHostThatHasGivenUpIsNoPartnerInASwap(t *testing.T) {
	c, source := fleetAt(t, "192.0.2.1", "192.0.2.2")
	a, b := source.nodes[0], source.nodes[1]
	assert.Equal(t, []string{b.Name}, twinNames(t, c, a.Name, "192.0.2.2", a))
	c.StopAwaitingMachine(a.UUID)
	assert.Equal(t, []string{a.Name}, twinNames(t, c, b.Name, "192.0.2.1", b))
}

func TestANameIsComparedWithAnAddressAndWithItsLongForm(t *testing.T) {
	c, _ := fleetAt(t, "bmc1.example", "192.0.2.2", "unknown.example")
	known := map[string]string{"bmc1.example": "192.0.2.1", "bmc1": "192.0.2.1", "proxied.example": "192.0.2.1", "bmc2.example": "::ffff:192.0.2.2"}
	c.twins.names.lookUp = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		address, err := netip.ParseAddr(known[host])
		if err != nil {
			return nil, err
		}
		return []netip.Addr{address}, nil
	}
	assert.Equal(t, []string{nodeID(0)}, twinNames(t, c, "a", "192.0.2.1", nil))
	assert.Equal(t, []string{nodeID(0)}, twinNames(t, c, "b", "bmc1", nil))
	assert.Equal(t, []string{nodeID(1)}, twinNames(t, c, "c", "bmc2.example", nil))
	assert.Empty(t, twinNames(t, c, "d", "proxied.example", nil))
}

func TestAResolverThatDoesNotAnswerIsAskedNoMore(t *testing.T) {
	c, _ := fleetAt(t, "192.0.2.1")
	var lookups atomic.Int64
	c.twins.names.lookUp = func(context.Context, string, string) ([]netip.Addr, error) {
		lookups.Add(1)
		return nil, &net.DNSError{IsTimeout: true}
	}
	for i := range 20 {
		assert.Empty(t, twinNames(t, c, fmt.Sprint("new", i), fmt.Sprintf("bmc%d.example", i), nil))
	}
	assert.EqualValues(t, ownTimeoutLimit, lookups.Load())
}

func TestANameThatTimesOutHidesNoOtherTwin(t *testing.T) {
	c, _ := fleetAt(t, "192.0.2.1", "dead.example")
	c.twins.names.lookUp = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		if host == "bmc1.example" {
			return []netip.Addr{netip.MustParseAddr("192.0.2.1")}, nil
		}
		return nil, &net.DNSError{IsTimeout: true}
	}
	assert.Empty(t, twinNames(t, c, "a", "192.0.2.9", nil))
	assert.Empty(t, twinNames(t, c, "b", "gone.example", nil))
	assert.Equal(t, []string{nodeID(0)}, twinNames(t, c, "c", "bmc1.example", nil))
}
