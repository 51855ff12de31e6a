package bridge

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// SelectorModel is a claim's host_selector. A policy's selector has only its Labels and Expressions.
type SelectorModel struct {
	Labels      StringMap          `tfsdk:"match_labels"`
	Expressions []*ExpressionModel `tfsdk:"match_expressions"`
	Namespace   *string            `tfsdk:"in_namespace"`
	Name        *string            `tfsdk:"name"`
	Hardware    *minimumsModel     `tfsdk:"hardware"`
}

// ExpressionModel is one entry of match_expressions.
type ExpressionModel struct {
	Key      *string    `tfsdk:"key"`
	Operator *string    `tfsdk:"operator"`
	Values   StringList `tfsdk:"values"`
}

type minimumsModel struct {
	CPUs         *int64  `tfsdk:"min_cpus"`
	RAM          *int64  `tfsdk:"min_ram_mebibytes"`
	Disk         *int64  `tfsdk:"min_disk_gigabytes"`
	Architecture *string `tfsdk:"architecture"`
	GPUs         *int64  `tfsdk:"min_gpus"`
	GPUPCIID     *string `tfsdk:"gpu_pci_id"`
	NICGbps      *int64  `tfsdk:"min_nic_gbps"`
}

// Selector reads the selector, and reports bad input.
func (m SelectorModel) Selector(reader *Reader) spec.Selector {
	at, minimums := path.Root("host_selector"), Value(m.Hardware)
	selector := spec.Selector{
		Namespace:    Parse(reader, at.AtName("in_namespace"), m.Namespace, Checked(spec.CheckNamespace)),
		MinCPUs:      reader.NotNegative(at.AtName("hardware").AtName("min_cpus"), minimums.CPUs),
		MinRAM:       reader.NotNegative(at.AtName("hardware").AtName("min_ram_mebibytes"), minimums.RAM),
		MinDisk:      reader.NotNegative(at.AtName("hardware").AtName("min_disk_gigabytes"), minimums.Disk),
		Architecture: Parse(reader, at.AtName("hardware").AtName("architecture"), minimums.Architecture, spec.ParseArchitecture),
		MinGPUs:      reader.NotNegative(at.AtName("hardware").AtName("min_gpus"), minimums.GPUs),
		GPUPCIID:     Parse(reader, at.AtName("hardware").AtName("gpu_pci_id"), minimums.GPUPCIID, spec.ParsePCIID),
		MinNICGbps:   reader.NotNegative(at.AtName("hardware").AtName("min_nic_gbps"), minimums.NICGbps),
	}
	if selector.GPUPCIID != "" && minimums.GPUs == nil {
		selector.MinGPUs = 1
	}
	if strings.Contains(Value(m.Name), "/") {
		id := Parse(reader, at.AtName("name"), m.Name, func(text string) (spec.ID, error) { return spec.ParseID(text, "") })
		if selector.Namespace != "" && id.Namespace != "" && id.Namespace != selector.Namespace {
			reader.Reject(at.AtName("name"), "this host is not in the namespace that in_namespace names")
		}
		selector.Namespace, selector.Name = id.Namespace, id.Name
	} else {
		selector.Name = Parse(reader, at.AtName("name"), m.Name, Checked(spec.CheckName))
	}

	add := func(at path.Path, key, operator string, values []string) {
		if requirement, err := spec.NewRequirement(key, operator, values); err != nil {
			reader.Reject(at, err.Error())
		} else {
			selector.Labels = append(selector.Labels, requirement)
		}
	}
	// A null is refused, not left out: a wider selector could erase a host that was not meant.
	for _, key := range slices.Sorted(maps.Keys(m.Labels)) {
		at := at.AtName("match_labels").AtMapKey(key)
		if err := spec.CheckLabel(key, Value(m.Labels[key])); err != nil {
			reader.Reject(at, err.Error())
		} else if m.Labels[key] != nil {
			add(at, key, "=", []string{*m.Labels[key]})
		} else if !reader.Unknown("host_selector.match_labels") {
			reader.Reject(at, "a label to match cannot be null")
		}
	}
	if !reader.Unknown("host_selector.match_expressions") {
		for i, entry := range m.Expressions {
			expression := Value(entry)
			add(at.AtName("match_expressions").AtListIndex(i), Value(expression.Key), Value(expression.Operator), expression.Values.Values())
		}
	}
	return selector
}
