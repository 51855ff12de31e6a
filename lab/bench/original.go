package main

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// The originals have numbers that no copy has, and racks of their own.
const (
	heldNumber = 60000
	freeNumber = 60001
	nics       = 4
	disks      = 8
)

// original is a host that the provider has enrolled. A large fleet is copies of it.
type original struct {
	number int
	node   *node.Node
	ports  []node.Port
	// claimData is the claim's record as Ironic has it, in base64.
	claimData string
}

// originals are a host with an installed claim and a free one, and the states of the first.
type originals struct {
	held, free       original
	operator, tenant state
}

func macPrefix(number int) string { return fmt.Sprintf("52:54:00:%02x:%02x:", number/256, number%256) }

func hardwareOf(number int) spec.Hardware {
	name := fmt.Sprint("host", number)
	hardware := spec.Hardware{
		Hostname: name, RAMMebibytes: 512 << 10,
		CPU:          spec.CPU{Arch: "x86_64", Model: "Example(R) Server 6430 CPU @ 2.10GHz", Count: 128, ClockMegahertz: 2100},
		SystemVendor: spec.SystemVendor{Manufacturer: "Example Inc.", ProductName: "Rack Server R760", SerialNumber: "SN-" + name},
		Firmware:     spec.Firmware{BIOS: spec.BIOS{Vendor: "Example Inc.", Version: "2.4.4", Date: "09/27/2024"}},
	}
	for i := range nics {
		hardware.NICs = append(hardware.NICs, spec.NIC{
			Name: fmt.Sprint("eno", i+1), MAC: fmt.Sprintf("%s%02x", macPrefix(number), i), IP: fmt.Sprint("192.0.2.", i+1),
			Model: "0x8086 0x159b", SpeedGbps: 25, PXE: i == 0,
		})
	}
	for i := range disks {
		wwn := fmt.Sprintf("0x5002538e4%07x", i)
		hardware.Storage = append(hardware.Storage, spec.Disk{
			Name: fmt.Sprintf("/dev/sd%c", 'a'+i), ByPath: fmt.Sprintf("/dev/disk/by-path/pci-0000:65:00.0-scsi-0:0:%d:0", i), Type: "SSD",
			SizeBytes: 1920383410176, Rotational: new(false), Vendor: "ATA", Model: "EXAMPLE MZ7L31T9HBLT",
			SerialNumber: fmt.Sprint("S6ES-", name, "-", i), HCTL: fmt.Sprintf("0:0:%d:0", i), WWN: wwn, WWNWithExtension: wwn,
		})
	}
	return hardware
}

// enrolOriginals installs on the first only if asked to. It writes what an inspection would have left, since fake
// hardware has nothing to inspect.
func (b *bench) enrolOriginals(ctx context.Context, c counted, name string, install bool) (o originals, err error) {
	o.operator, o.tenant = b.state(c, name+"-originals"), b.state(c, name+"-original-claim")
	// The states may be left from an earlier Ironic.
	if err := errors.Join(os.RemoveAll(o.operator.dir), os.RemoveAll(o.tenant.dir)); err != nil {
		return o, err
	}
	if _, err := o.operator.apply(ctx, c.hosts(heldNumber, 2, "gold")); err != nil {
		return o, err
	}
	for _, number := range []int{heldNumber, freeNumber} {
		if err := c.inspect(ctx, number); err != nil {
			return o, err
		}
	}
	if install {
		if _, err := o.tenant.apply(ctx, claims(heldNumber, 1, c.image())); err != nil {
			return o, err
		}
		if _, err := o.operator.run(ctx, "apply", "-auto-approve", "-refresh-only"); err != nil {
			return o, err
		}
	}
	if o.held, err = c.readOriginal(ctx, heldNumber); err != nil {
		return o, err
	}
	if o.free, err = c.readOriginal(ctx, freeNumber); err == nil && o.free.node.Claim != nil {
		o.held, o.free = o.free, o.held
	}
	return o, err
}

func nodeName(number int) string { return fmt.Sprint(ownSite, "~host", number) }

func (c counted) inspect(ctx context.Context, number int) error {
	host, err := c.readOriginal(ctx, number)
	if err != nil {
		return err
	}
	hardware := hardwareOf(number)
	calls := []call{{method: http.MethodPatch, path: "/nodes/" + host.node.UUID,
		body: fmt.Sprintf(`[{"op": "add", "path": "/extra/baremetal/hardware", "value": %s}]`, spec.Encode(hardware))}}
	for _, nic := range hardware.NICs[1:] {
		calls = append(calls, call{method: http.MethodPost, path: "/ports",
			body: fmt.Sprintf(`{"node_uuid": %q, "address": %q, "pxe_enabled": false}`, host.node.UUID, nic.MAC)})
	}
	return script{c}.make(ctx, host.node.UUID, calls)
}

func (c counted) readOriginal(ctx context.Context, number int) (o original, err error) {
	client := ironic.New(ironic.Config{Endpoint: c.Endpoint})
	if o.node, err = client.Node(ctx, nodeName(number)); err != nil {
		return o, err
	}
	ports, err := client.RefreshPorts(ctx, o.node.UUID)
	if err != nil {
		return o, err
	}
	reply, err := script{c}.send(ctx, call{method: http.MethodGet, path: "/nodes/" + o.node.UUID})
	if err != nil {
		return o, err
	}
	var stored struct {
		Info struct {
			Claim struct{ Data string } `json:"baremetal_claim"`
		} `json:"instance_info"`
	}
	err = json.Unmarshal(reply, &stored)
	o.number, o.ports, o.claimData = number, *ports, stored.Info.Claim.Data
	return o, err
}

// replacements turn any text about the original into text about its copy.
func (o original) replacements(site string, number int) map[string]string {
	all := map[string]string{ownSite: site, macPrefix(o.number): macPrefix(number)}
	all[fmt.Sprint("host", o.number)], all[fmt.Sprint("rack", o.number/40)] = fmt.Sprint("host", number), fmt.Sprint("rack", number/40)
	renew := func(uuid string) { all[uuid] = spec.DerivedUUID("copy", fmt.Sprint(uuid, number)) }
	renew(o.node.UUID)
	for _, port := range o.ports {
		renew(port.UUID)
	}

	access := spec.Settings{}
	for _, key := range o.node.Host.Owned.DriverInfo {
		access[key] = replacer(all).Replace(o.node.DriverInfo[key])
	}
	all[o.node.Host.AccessDigest] = spec.Digest(access)
	if claim := o.node.Claim; claim != nil {
		id := spec.ID{Namespace: site, Name: fmt.Sprint("claim", number)}
		all[claim.ID.Name], all[claim.ID.Binding()] = id.Name, id.Binding()
		renew(claim.UID)
		record, _ := base64.RawURLEncoding.DecodeString(o.claimData) // the client has read it
		all[o.claimData] = base64.RawURLEncoding.EncodeToString([]byte(replacer(all).Replace(string(record))))
	}
	return all
}

func replacer(replacements map[string]string) *strings.Replacer {
	var pairs []string
	for old, replacement := range replacements {
		pairs = append(pairs, old, replacement)
	}
	return strings.NewReplacer(pairs...)
}
