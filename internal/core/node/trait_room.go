package node

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// maxTraits is Ironic's limit for a node.
	maxTraits = 50
	// traitsAtWork is the greatest number of passingTraits that a node has at once.
	traitsAtWork = 8
)

// passingTraits are the prefixes of the marks that come and go with an install, a release or an erase.
var passingTraits = []string{
	releaseTraitPrefix, tenantTraitPrefix, turnTraitPrefix, UnprovenTrait, lockTraitPrefix, questionTraitPrefix, FailedTrait,
	eraseNotePrefix, erasingPrefix, formerErasingPrefix, FormerSuspendedTrait,
}

// TraitProblem says why the node has no room for the marks of an erase, or is empty.
func (n *Node) TraitProblem() string {
	if len(n.Traits) <= maxTraits-traitsAtWork {
		return ""
	}
	lasting := slices.DeleteFunc(slices.Clone(n.Traits), func(trait string) bool {
		return slices.ContainsFunc(passingTraits, func(prefix string) bool { return strings.HasPrefix(trait, prefix) })
	})
	if excess := len(lasting) + traitsAtWork - maxTraits; excess > 0 {
		return fmt.Sprintf("its node has %d traits too many: Ironic allows %d, and the provider needs %d of them to keep track of an erase",
			excess, maxTraits, traitsAtWork)
	}
	return ""
}
