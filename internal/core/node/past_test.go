package node

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestALesseeSeesOnlyItsOwnProjectsPast(t *testing.T) {
	theirs := []PastEvent{{Kind: PastClaim, Claim: "red/db", Project: "red"}, {Kind: PastInstall, Image: "http://192.0.2.1/db"}, {Kind: PastErase}}
	own := []PastEvent{{Kind: PastClaim, Claim: "blue/web", Project: "blue"}, {Kind: PastInstall, Image: "http://192.0.2.1/web"}}
	n := Node{Owner: "operator", Past: pastOf(slices.Concat(theirs, own))}
	assert.Equal(t, slices.Concat(theirs, own), n.History())

	n.SeenBy = "blue"
	assert.Equal(t, slices.Concat([]PastEvent{{Kind: PastGap}}, own), n.History())
	n.SeenBy = "green"
	assert.Equal(t, []PastEvent{{Kind: PastGap}}, n.History())
	assert.NotContains(t, n.Past.Anonymous(), "red")
}

func TestADamagedPastIsAGap(t *testing.T) {
	for _, past := range []Past{"{", `[{"kind":"coronation"}]`} {
		assert.Equal(t, []PastEvent{{Kind: PastGap}}, past.Events())
	}
}

func TestTheEraseOfAFormerMachineIsAGap(t *testing.T) {
	before, after := PastEvent{Kind: PastErase, At: "2027-01-01T00:00:00Z"}, PastEvent{Kind: PastErase, At: "2027-01-03T00:00:00Z"}
	n := &Node{Host: &HostRecord{MachineSince: "2027-01-02T00:00:00Z"}, Past: pastOf([]PastEvent{before, after})}
	assert.Equal(t, []PastEvent{{Kind: PastGap}, after}, n.History())
}
