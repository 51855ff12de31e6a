package spec

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestShredTimeFollowsTheDisks(t *testing.T) {
	spinning, solid := Disk{SizeBytes: 16e12}, Disk{SizeBytes: 16e12, Rotational: new(false)}

	assert.InDelta(t, 133, ShredTime(slices.Repeat([]Disk{spinning}, 12)).Hours(), 1)
	assert.Equal(t, ShredTime([]Disk{spinning}), ShredTime(slices.Repeat([]Disk{spinning}, 4)), "four are overwritten at once")
	assert.Less(t, ShredTime([]Disk{solid}), ShredTime([]Disk{spinning}))
	assert.Zero(t, ShredTime(nil))
}
