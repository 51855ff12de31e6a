package labelsync

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Prefixes are the label prefixes that a sync owns. Each is the whole text before a key's slash.
type Prefixes []string

// kubernetesPrefixes hold labels that the kubelet and the control plane set, and no host has.
var kubernetesPrefixes = []string{"kubernetes.io", "k8s.io", "node.kubernetes.io", "beta.kubernetes.io"}

// CheckPrefix accepts a lower-case DNS name that is not one of Kubernetes' own.
func CheckPrefix(prefix string) error {
	before, _, hasSlash := strings.Cut(prefix, "/")
	switch {
	case slices.Contains(kubernetesPrefixes, strings.ToLower(strings.TrimSpace(before))):
		return fmt.Errorf("%.80q holds Kubernetes' own labels, which a sync would strip from every Node: use a domain of "+
			"your own, or topology.kubernetes.io", before)
	case strings.Contains(prefix, "*"):
		return fmt.Errorf("%.80q has a wildcard, but a prefix is the whole text before a label's slash: list each one", prefix)
	case strings.Contains(prefix, ","):
		return fmt.Errorf("%.80q has a comma: give each prefix as an element of the list", prefix)
	case hasSlash && before != "":
		return fmt.Errorf("a prefix is only the text before a label's slash: write %.80q", before)
	}
	return spec.CheckDNS(prefix, validation.DNS1123SubdomainMaxLength, validation.IsDNS1123Subdomain, `"-" and "."`)
}

// owns spares the label by which a Node is matched, or a sync of metal3.io would lose its own Nodes.
func (p Prefixes) owns(key string) bool {
	prefix, _, prefixed := strings.Cut(key, "/")
	return prefixed && key != hostUUIDLabel && slices.Contains(p, prefix)
}

// Of picks the labels under the prefixes. The result is never nil.
func (p Prefixes) Of(labels map[string]string) map[string]string {
	picked := map[string]string{}
	for key, value := range labels {
		if p.owns(key) {
			picked[key] = value
		}
	}
	return picked
}

// Diff is the least change that gives a Node the wanted labels.
type Diff struct {
	Set map[string]string
	// Remove is sorted.
	Remove []string
}

// Empty reports whether there is nothing to change.
func (d Diff) Empty() bool { return len(d.Set) == 0 && len(d.Remove) == 0 }

func (p Prefixes) diff(found, wanted map[string]string) Diff {
	found, wanted = p.Of(found), p.Of(wanted)
	diff := Diff{Set: maps.Clone(wanted), Remove: []string{}}
	for _, key := range spec.SortedKeys(found) {
		if value, stays := wanted[key]; !stays {
			diff.Remove = append(diff.Remove, key)
		} else if value == found[key] {
			delete(diff.Set, key)
		}
	}
	return diff
}
