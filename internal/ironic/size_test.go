package ironic

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func TestStoredSizeCoversPythonsEncoding(t *testing.T) {
	python := `{"a": "\u00e9\ud83d\ude00<\n", "b": "x"}`
	assert.Equal(t, len(python)+len("\n"), storedSize(spec.Settings{"a": "é😀<\n", "b": "x"}))
}

func largeHardware() *spec.Hardware {
	hardware := &spec.Hardware{Hostname: strings.Repeat("h", 253)}
	for i := range maxNICs {
		hardware.NICs = append(hardware.NICs, spec.NIC{
			Name: fmt.Sprint("enp175s0f1np", i), MAC: "52:54:00:12:34:56", IP: "2001:db8:1234:5678:9abc:def0:1234:5678", Model: "0x15b3 0x101d", SpeedGbps: 100,
		})
		hardware.Storage = append(hardware.Storage, spec.Disk{
			Name: fmt.Sprint("/dev/sd", i), ByPath: "/dev/disk/by-path/pci-0000:3b:00.0-sas-exp0x500056b3a1b2c3ff-phy12-lun-0", Type: "HDD",
			SizeBytes: 20 << 40, Rotational: new(true), Vendor: "SEAGATE", Model: "ST20000NM002D", SerialNumber: "ZVT0ABCD0000C2345678", HCTL: "10:0:12:0",
			WWN: "0x5000c500d1234567", WWNWithExtension: "0x5000c500d12345670000000000000001", WWNVendorExtension: "0x0000000000000001",
		})
	}
	return hardware
}

func TestTheFullestRecordFitsMariaDB(t *testing.T) {
	host := host.Spec{Manager: "default", Labels: map[string]string{}}
	for i := 0; CheckSize(host) == nil; i++ {
		host.Labels[fmt.Sprintf("example.com/label-%040d", i)] = strings.Repeat("v", 63)
	}
	assert.ErrorContains(t, CheckSize(host), "labels, hints")

	record, reason := host.FullestRecord(), clipped(strings.Repeat("é\"\x01", 30000))
	record.Error = node.HostError{Type: node.RegistrationError, Message: reason}
	record.Preparation.Failed, record.Servicing.Failed = &node.FailedJob{Reason: reason}, &node.FailedJob{Reason: reason}
	record.Hardware = largeHardware()
	for _, nic := range record.Hardware.NICs {
		record.Ports = append(record.Ports, nic.MAC)
	}
	stored, err := fitted(record)
	require.NoError(t, err)
	assert.Less(t, storedSize(map[string]storedHost{extraKey: stored}), 65535-4000)
	assert.GreaterOrEqual(t, len(stored.Hardware.Storage), 24)
	assert.Len(t, record.Hardware.Storage, maxNICs, "an observed node is never modified")
}

func TestAnOrdinaryHostKeepsAllItsHardware(t *testing.T) {
	record := node.HostRecord{Manager: "default", Labels: map[string]string{}, Hardware: largeHardware()}
	for i := range 200 {
		record.Labels[fmt.Sprint("example.com/label-", i)] = "some-value"
	}
	stored, err := fitted(record)
	require.NoError(t, err)
	assert.Equal(t, record, stored.HostRecord)

	record.Labels["huge"] = strings.Repeat("v", maxRecordBytes)
	_, err = fitted(record)
	assert.ErrorContains(t, err, "the host's record would take")
}

func TestALongReasonKeepsBothEnds(t *testing.T) {
	reason := clipped("Deploy step failed: " + strings.Repeat("noise ", 5000) + "no space left")
	assert.Regexp(t, `^Deploy step failed: .* \[\.\.\.\] .*no space left$`, reason)
	assert.LessOrEqual(t, len(reason), maxReasonBytes)
	assert.Equal(t, reason, clipped(reason))
}

func TestAHundredDisksAndSixteenGPUsFit(t *testing.T) {
	large := largeHardware()
	hardware := &spec.Hardware{
		NICs: large.NICs[:20], Storage: slices.Repeat(large.Storage[:1], 100),
		GPUs: slices.Repeat([]spec.GPU{{Vendor: "NVIDIA", Model: "H100 SXM5 80GB", PCIID: "10de:2330"}}, 16),
	}
	record := node.HostRecord{Manager: "default", Hardware: hardware, Expect: spec.Expectation{Links: map[string]spec.SwitchPort{}}}
	for i := range hardware.NICs {
		nic := &hardware.NICs[i]
		nic.Carrier, nic.LLDP = new(true), &spec.SwitchPort{Switch: "leaf-12.rack-34.example.com", Port: "Ethernet1/27/4"}
		record.Expect.Links[nic.Name], record.Ports = *nic.LLDP, append(record.Ports, nic.MAC)
	}
	record.Error = node.HostError{Type: node.PreparationError, Message: clipped(strings.Repeat("x", 30000))}
	stored, err := fitted(record)
	require.NoError(t, err)
	assert.Equal(t, record, stored.HostRecord)
	t.Log(storedSize(record), "bytes")
}
