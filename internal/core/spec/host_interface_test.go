package spec

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheAddressOfAHostsInterface(t *testing.T) {
	const first, second = "52:54:00:00:00:01", "52:54:00:00:00:02"
	card, vlan := NIC{Name: "eno1", MAC: first, PXE: true}, NIC{Name: "eno1.100", MAC: first, PXE: true}
	infiniBand := NIC{Name: "ib0", MAC: "80:00:02:08:fe:80:00:00:00:00:00:00:52:54:00:03:00:00:00:03"}
	host := func(nics ...NIC) Interfaces { return Interfaces{Hardware: &Hardware{NICs: nics}} }

	for _, name := range []string{"boot", "eno1", "eno1.100"} {
		mac, mismatch := host(infiniBand, card, vlan).mac(name)
		assert.Nil(t, mismatch, name)
		assert.Equal(t, first, mac, name)
	}
	for _, c := range []struct {
		host         Interfaces
		name, detail string
	}{
		{host(card, infiniBand), "ib0", "ib0 is InfiniBand"},
		{host(card, NIC{Name: "tun0"}), "tun0", "no MAC address for the host's interface tun0"},
		{host(infiniBand), "boot", "this host has InfiniBand interfaces"},
		{host(card, NIC{Name: "eno2", MAC: second, PXE: true}), "boot", "boots from: " + first + ", " + second},
		{host(NIC{Name: "eno2", MAC: second}), "boot", "only after a network boot"},
		{Interfaces{}, "boot", "has not been inspected"},
	} {
		_, mismatch := c.host.mac(c.name)
		require.NotNil(t, mismatch, c.detail)
		assert.Contains(t, mismatch.Detail, c.detail)
	}
}
