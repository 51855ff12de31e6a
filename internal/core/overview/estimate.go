package overview

import (
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Job is an install or a cleaning whose start a node's history has. Ended is empty for one that is still under way.
type Job struct {
	Activity     Activity
	Began, Ended node.Instant
}

// Estimate says when an activity will probably end.
type Estimate struct {
	Began time.Time `json:"began"`
	Ends  time.Time `json:"ends"`
	Basis Basis     `json:"basis"`
}

// Basis is what an estimate rests on.
type Basis string

// Bases, from the best.
const (
	// BySetting is the duration that a test of a burn-in was given.
	BySetting Basis = "setting"
	// ByHistory is the host's own earlier jobs of the same kind.
	ByHistory Basis = "history"
	// ByOtherHosts is the same activity, as this watch has seen it end on any host.
	ByOtherHosts Basis = "watched"
	// ByDiskSize is the time to overwrite the disks. One that can erase itself may be much quicker.
	ByDiskSize Basis = "disks"
)

// recentJobs is how many of the latest durations an estimate takes the median of.
const recentJobs = 5

// Share is how far the activity has got, from 0 to 1. It stays short of 1, since the activity has not ended.
func (e Estimate) Share(now time.Time) float64 {
	return min(max(now.Sub(e.Began).Seconds()/max(e.Ends.Sub(e.Began).Seconds(), 1), 0), 0.95)
}

// WantsHistory lists the nodes whose history would give an estimate and has not been read, in the order of a frame.
func (t *Tracker) WantsHistory() (nodes []*node.Node) {
	for _, host := range t.busy() {
		if host.jobs == nil && slices.Contains([]Activity{Installing, Erasing, Wiping}, host.activity) {
			nodes = append(nodes, host.node)
		}
	}
	return nodes
}

// Learn takes in the jobs in the history of a node that WantsHistory has listed, oldest first.
func (t *Tracker) Learn(n *node.Node, jobs []Job) {
	host := t.hosts[n.UUID]
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(job Job) bool { return job.Activity != host.activity })
	host.jobs = &jobs
	if last := len(jobs) - 1; last >= 0 && jobs[last].Ended == "" && !host.sawStart {
		host.began = timeOf(jobs[last].Began)
	}
}

// noteWatched leaves out the activities that take a different time on each host, or for each change.
func (t *Tracker) noteWatched(activity Activity, took time.Duration) {
	if !slices.Contains([]Activity{Installing, Wiping, Inspecting, Draining, AwaitingCheck}, activity) {
		return
	}
	if t.watched == nil {
		t.watched = map[Activity][]time.Duration{}
	}
	t.watched[activity] = latest(append(t.watched[activity], took))
}

func (t *Tracker) estimate(host *tracked) *Estimate {
	var earlier []time.Duration
	if host.jobs != nil {
		for _, job := range *host.jobs {
			if took, ended := job.Began.Until(job.Ended); ended {
				earlier = append(earlier, took)
			}
		}
	}
	began := host.began
	switch shredding := spec.ShredTime(host.node.ErasedDisks()); {
	case host.activity == BurningIn && host.node.CleanWork.Running && burnInTime(host.node) > 0:
		began = lastMoved(host.node) // the boot of the ramdisk does not count
		return &Estimate{began, began.Add(burnInTime(host.node)), BySetting}
	case len(earlier) > 0:
		return &Estimate{began, began.Add(median(latest(earlier))), ByHistory}
	case len(t.watched[host.activity]) > 0:
		return &Estimate{began, began.Add(median(t.watched[host.activity])), ByOtherHosts}
	case host.activity == Erasing && shredding > 0:
		return &Estimate{began, began.Add(shredding), ByDiskSize}
	}
	return nil
}

func latest(durations []time.Duration) []time.Duration {
	return durations[max(0, len(durations)-recentJobs):]
}

func median(durations []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(durations))[len(durations)/2]
}
