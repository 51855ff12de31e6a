package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheDemoNoticesAMissingOrASurpriseErase(t *testing.T) {
	used := snapshot{overwrites: []int{0, 0}, holdsData: true}
	wiped := snapshot{erases: 1, overwrites: []int{0, 0}, holdsData: true}
	halfErased := snapshot{erases: 1, overwrites: []int{1, 0}, holdsData: true}
	erased := snapshot{erases: 3, overwrites: []int{1, 1}}
	erasedTwice := snapshot{erases: 3, overwrites: []int{2, 2}}
	for name, test := range map[string]struct {
		announced     announcement
		before, after snapshot
		kept          bool
	}{
		"nothing":                         {noErase, used, used, true},
		"a surprise":                      {noErase, used, wiped, false},
		"an install":                      {eraseUnlessBlank, used, wiped, true},
		"an install on erased disks":      {eraseUnlessBlank, erased, erased, true},
		"an install with no erase":        {eraseUnlessBlank, used, used, false},
		"metadata":                        {metadataErase, used, wiped, true},
		"no erase for metadata":           {metadataErase, used, used, false},
		"a full erase for metadata":       {metadataErase, used, erased, false},
		"full, in several cleanings":      {fullErase, used, erased, true},
		"full, but twice":                 {fullErase, used, erasedTwice, false},
		"an install after two overwrites": {eraseUnlessBlank, used, erasedTwice, false},
		"metadata for full":               {fullErase, used, wiped, false},
		"full, but a disk was skipped":    {fullErase, used, halfErased, false},
	} {
		assert.Equal(t, test.kept, test.announced.keptBetween(test.before, test.after), name)
	}
}
