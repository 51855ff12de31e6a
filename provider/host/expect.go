package host

import (
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// expectModel is the attribute expect.
type expectModel struct {
	CPUs  *int64                `tfsdk:"min_cpus"`
	RAM   *int64                `tfsdk:"min_ram_mebibytes"`
	Disks *int64                `tfsdk:"min_disks"`
	GPUs  *int64                `tfsdk:"min_gpus"`
	Links map[string]*linkModel `tfsdk:"links"`
}

type linkModel struct {
	Switch *string `tfsdk:"switch"`
	Port   *string `tfsdk:"port"`
}

const (
	// maxLinks is as many interfaces as hardware.nics lists.
	maxLinks = 64
	// maxLinkNameLength is LLDP's limit.
	maxLinkNameLength = 255
)

func expectAttribute() schema.SingleNestedAttribute {
	return bridge.OptionalObject("What the last inspection must have found. A host that falls short is enrolled all the same, with a warning: "+
		"its condition `HardwareAsExpected` is false and says what is missing, and no new claim takes it. What inspection did not see "+
		"does not pass. A change does not touch the machine or its present claim.", bridge.Attributes{
		"min_cpus":          bridge.OptionalNumber("Logical CPUs."),
		"min_ram_mebibytes": bridge.OptionalNumber("Memory, in MiB."),
		"min_disks":         bridge.OptionalNumber("Disks in `hardware.storage`, other than SAN volumes. The ramdisk sees a hardware RAID volume as one disk."),
		"min_gpus":          bridge.OptionalNumber("GPUs in `hardware.gpus`."),
		"links": schema.MapNestedAttribute{
			Optional: true,
			MarkdownDescription: "Where each cable must lead, by the name or the MAC address of its interface in `hardware.nics`. An entry with " +
				"neither `switch` nor `port` only needs a link. 64 at most.",
			NestedObject: schema.NestedAttributeObject{Attributes: bridge.Attributes{
				"switch": bridge.OptionalString("The whole name in `lldp.switch`, in either case."),
				"port":   bridge.OptionalString("The whole id in `lldp.port`, in either case."),
			}},
		},
	})
}

func (m *expectModel) expectation(reader *bridge.Reader) spec.Expectation {
	if m == nil {
		return spec.Expectation{}
	}
	at := path.Root("expect")
	expected := spec.Expectation{
		MinCPUs: reader.NotNegative(at.AtName("min_cpus"), m.CPUs), MinRAM: reader.NotNegative(at.AtName("min_ram_mebibytes"), m.RAM),
		MinDisks: reader.NotNegative(at.AtName("min_disks"), m.Disks), MinGPUs: reader.NotNegative(at.AtName("min_gpus"), m.GPUs),
		Links: map[string]spec.SwitchPort{},
	}
	if len(m.Links) > maxLinks {
		reader.Reject(at.AtName("links"), fmt.Sprintf("there are %d links, and the limit is %d", len(m.Links), maxLinks))
		return expected
	}
	// An empty cell of a cabling plan is refused, because it would let any cable pass.
	parseName := bridge.Filled(bridge.AtMost(maxLinkNameLength))
	for name, link := range m.Links {
		at := at.AtName("links").AtMapKey(name)
		if name = strings.TrimSpace(name); name == "" || len(name) > maxLinkNameLength {
			reader.Reject(at, "the key must be an interface's name or MAC address")
		} else if link != nil {
			expected.Links[name] = spec.SwitchPort{
				Switch: bridge.Parse(reader, at.AtName("switch"), link.Switch, parseName), Port: bridge.Parse(reader, at.AtName("port"), link.Port, parseName),
			}
		}
	}
	return expected
}

// newExpectModel describes a record's expectation for a generated configuration. It is nil if that expects nothing.
func newExpectModel(expected spec.Expectation) *expectModel {
	if expected.IsZero() {
		return nil
	}
	m := &expectModel{
		CPUs: bridge.OrNull(expected.MinCPUs), RAM: bridge.OrNull(expected.MinRAM),
		Disks: bridge.OrNull(expected.MinDisks), GPUs: bridge.OrNull(expected.MinGPUs),
	}
	if len(expected.Links) > 0 {
		m.Links = map[string]*linkModel{}
	}
	for name, link := range expected.Links {
		m.Links[name] = &linkModel{Switch: bridge.OrNull(link.Switch), Port: bridge.OrNull(link.Port)}
	}
	return m
}

// warnOfShortfall warns of a host that is not as expected. n is the node as the apply has left it, or would leave it.
func warnOfShortfall(diags *diag.Diagnostics, n *node.Node) {
	record := bridge.Value(bridge.Value(n).Host)
	if record.Hardware == nil && record.Inspection.Due {
		return // the first inspection is still to come
	}
	if problem := record.ExpectationProblem(); problem != "" {
		diags.AddAttributeWarning(path.Root("expect"), "Host "+n.Label()+" is not as expected", problem)
	}
}
