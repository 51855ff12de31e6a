package core

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhichImagesWereFlashedBeforeAFailure(t *testing.T) {
	job := Job{Flash: []Component{NewComponent("bios", "http://x/fw"), NewComponent("bmc", "http://x/fw.missing")}}
	for problem, flashed := range map[string]int{
		"cannot fetch http://x/fw.missing": 1, "cannot fetch http://x/fw": 0, "step {'component': 'bmc', 'url': '******'} failed": 1, "timeout": 0,
	} {
		assert.Len(t, job.flashedBefore(problem), flashed, problem)
	}
}

func TestALaterPowerErrorIsNotTheJobs(t *testing.T) {
	assert.Empty(t, (&Node{State: Manageable, LastError: "Failed to change power state to 'power on'"}).jobProblem())
}

func TestAWaitingRAIDChangeCanBeTakenBack(t *testing.T) {
	want, _ := enrolled()
	_, node := installed()
	imported, other := &RAID{Kind: HardwareRAID, Volumes: []Volume{{Level: "1"}}}, &RAID{Kind: HardwareRAID}
	node.Host.Preparation = Preparation{RAID: imported, Assumed: digestsOf(imported, nil)}
	for _, layout := range []*RAID{other, imported} {
		want.RAID = layout
		node = want.Foresee(Observed{Node: node}).Seen.Node
		assert.Equal(t, layout == other, node.Host.Preparation.raidDue())
	}
}

func TestAJobOnALostNodeIsNotTakenForDone(t *testing.T) {
	want, _ := enrolled()
	want.RAID = &RAID{Kind: HardwareRAID}
	want.Prior.Preparation = Preparation{RAID: want.RAID, Begun: true, Work: Work{Job: &Job{Since: "then", RAID: &RAIDJob{Layout: shortDigest(want.RAID)}}}}
	forecast := want.Foresee(Observed{})
	assert.False(t, forecast.Effect().Erases())
	assert.True(t, forecast.Seen.Node.Host.Preparation.raidDue())
}
