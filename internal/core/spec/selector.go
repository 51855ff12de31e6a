package spec

import (
	"fmt"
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
	// MinGPUs counts only the GPUs with GPUPCIID, if that is set.
	MinGPUs    int64
	GPUPCIID   string
	MinNICGbps int64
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
