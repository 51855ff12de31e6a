package core

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func TestEachTestPutsOffOnlyADefaultLimit(t *testing.T) {
	job := &node.Job{BurnIn: node.BurnInJob{BurnInTest: spec.BurnInTest{Part: spec.CPUPart, Seconds: 48 * 3600}}}
	n := &node.Node{
		Host:      &node.HostRecord{Preparation: node.Preparation{JobStatus: node.JobStatus{Job: job}}},
		CleanWork: node.CleanWork{BurnIn: spec.CPUPart, Running: true}, Receipts: node.Receipts{Clean: "2026-01-01T00:00:00Z"},
	}
	for isDefault, added := range map[bool]time.Duration{true: 48*time.Hour + testOverhead, false: 0} {
		x := &run{limit: &timeLimit{stretches: isDefault}}
		x.allowForCleaning(n)
		x.allowForCleaning(n)
		assert.Equal(t, added, x.limit.deadline.Sub(time.Time{}))
	}
}

func TestAFullEraseOfManyDisksPutsOffADefaultLimitByTwiceItsEstimate(t *testing.T) {
	for count, added := range map[int]time.Duration{0: leastEraseLimit, 12: 2 * 133 * time.Hour} {
		hardware := &spec.Hardware{Storage: slices.Repeat([]spec.Disk{{SizeBytes: 16e12}}, count)}
		n := &node.Node{
			Host:      &node.HostRecord{Hardware: hardware},
			CleanWork: node.CleanWork{Erase: spec.CleanFull, Running: true}, Receipts: node.Receipts{Clean: "2026-01-01T00:00:00Z"},
		}
		x := &run{limit: &timeLimit{stretches: true}}
		x.allowForCleaning(n)
		assert.InDelta(t, added.Hours(), x.limit.deadline.Sub(time.Time{}).Hours(), 1, "%d disks of 16 TB", count)
	}
}
