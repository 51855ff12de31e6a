package core

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/validation"
)

// FailureDomainLabel is the host label that a claim's failure domain is compared with.
const FailureDomainLabel = "infrastructure.cluster.x-k8s.io/failure-domain"

// Selector says which hosts a claim will take. The zero value takes any.
type Selector struct {
	Labels       []labels.Requirement
	Namespace    string
	Name         string
	MinCPUs      int64
	MinRAM       int64
	MinDisk      int64
	Architecture string
}

var operators = map[string]selection.Operator{
	"in": selection.In, "notin": selection.NotIn, "exists": selection.Exists,
	"doesnotexist": selection.DoesNotExist, "!": selection.DoesNotExist,
	"=": selection.Equals, "==": selection.DoubleEquals, "!=": selection.NotEquals,
	"gt": selection.GreaterThan, ">": selection.GreaterThan, "lt": selection.LessThan, "<": selection.LessThan,
}

// CheckLabel applies Kubernetes' rules, since labels are copied to Kubernetes Nodes.
func CheckLabel(key, value string) error {
	if problems := validation.IsQualifiedName(key); len(problems) > 0 {
		return fmt.Errorf("%.80q is not a valid label key: %s", key, problems[0])
	}
	if problems := validation.IsValidLabelValue(value); len(problems) > 0 {
		return fmt.Errorf("%.80q is not a valid value for label %q: %s", value, key, problems[0])
	}
	return nil
}

// NewRequirement accepts an operator as Kubernetes' API spells it ("NotIn") or as kubectl does ("notin").
func NewRequirement(key, operator string, values []string) (labels.Requirement, error) {
	known, ok := operators[strings.ToLower(strings.Join(strings.Fields(operator), ""))]
	if !ok {
		return labels.Requirement{}, fmt.Errorf(
			"%q is not an operator: use In, NotIn, Exists, DoesNotExist, Gt, Lt, =, == or !=", operator)
	}
	if len(values) == 0 && known != selection.Exists && known != selection.DoesNotExist {
		return labels.Requirement{}, fmt.Errorf("operator %s needs a value, so values can't be empty", operator)
	}
	requirement, err := labels.NewRequirement(key, known, values)
	if err != nil {
		return labels.Requirement{}, err
	}
	return *requirement, nil
}

// mismatch says why a host is not selected, in words that follow a count of hosts, or is empty.
func (s Selector) mismatch(id ID, n *Node) string {
	if s.Namespace != "" && id.Namespace != s.Namespace {
		return "not in namespace " + s.Namespace
	}
	if s.Name != "" && id.Name != s.Name {
		return "not named " + s.Name
	}
	record := n.HostRecord()
	for _, requirement := range s.Labels {
		if requirement.Matches(labels.Set(record.Labels)) {
			continue
		}
		if _, has := record.Labels[requirement.Key()]; !has {
			return "lack " + requirement.Key()
		}
		return "do not match " + requirement.String()
	}
	return ""
}

// shortfall is mismatch for the hardware, which is known only after inspection.
func (s Selector) shortfall(n *Node) string {
	hardware := n.HostRecord().Hardware
	if s.Architecture != "" {
		if found, _ := ParseArchitecture(n.architecture()); found != s.Architecture {
			return "not " + s.Architecture
		}
	}
	bigEnough := func(d Disk) bool { return d.gigabytes() >= s.MinDisk }
	switch {
	case s.MinCPUs == 0 && s.MinRAM == 0 && s.MinDisk == 0:
		return ""
	case hardware == nil:
		return "not inspected"
	case hardware.CPU.Count < s.MinCPUs:
		return fmt.Sprintf("with fewer than %d CPUs", s.MinCPUs)
	case hardware.RAMMebibytes < s.MinRAM:
		return fmt.Sprintf("with less than %d MiB of RAM", s.MinRAM)
	case s.MinDisk > 0 && !slices.ContainsFunc(hardware.Storage, bigEnough):
		return fmt.Sprintf("with no disk of %d GiB", s.MinDisk)
	}
	return ""
}

func (n *Node) architecture() string {
	if arch := n.Properties[ArchitectureProperty]; arch != "" || n.HostRecord().Hardware == nil {
		return arch
	}
	return n.Host.Hardware.CPU.Arch
}

func sortedKeys[M ~map[string]string](m M) []string { return slices.Sorted(maps.Keys(m)) }
