package datacenter

import (
	"errors"
	"slices"
	"strconv"
	"time"
)

// burnInTools has, for each burn-in step, the entry of driver_info with its seconds, and the agent's name for its program.
var burnInTools = map[string]struct{ secondsKey, label string }{
	"burnin_cpu":    {"agent_burnin_cpu_timeout", "stress-ng (cpu)"},
	"burnin_memory": {"agent_burnin_vm_timeout", "stress-ng (vm)"},
	"burnin_disk":   {"agent_burnin_fio_disk_runtime", "fio (disk)"},
}

// burnIn is nil for a step that is no burn-in. The test of the disks disregards the skip list, as the real one does, and
// leaves the data, since it may not reach every block.
func (t *task) burnIn(m *Machine, s step) *command {
	tool, known := burnInTools[s.Step]
	if !known {
		return nil
	}
	c := &command{work: BurnIn, takes: t.takes.Step}
	if seconds, err := strconv.Atoi(text(t.n.driverInfo[tool.secondsKey])); err == nil {
		c.takes = time.Duration(seconds) * time.Second
	}
	if s.Step == "burnin_disk" {
		c.ruins = serialsOf(m.disks, func(Disk) bool { return true })
	}
	// A faulty machine fails at the end of the test, and not before it has begun.
	faulty, written := m.mishaps[BurnIn] == fails && m.takeMishap(BurnIn) == fails, slices.Clone(c.ruins)
	c.run = func() error {
		if len(written) > 0 {
			m.changeDisks(t.caller, Event{Kind: TestedDisks}, written, func(disk *Disk) { disk.System, disk.SoftwareRAID = nil, false })
		}
		if faulty {
			m.log(t.caller, Event{Kind: FailedTest, Detail: s.Step})
			return errors.New(tool.label + " failed with error Unexpected error while running command.")
		}
		m.log(t.caller, Event{Kind: PassedTest, Detail: s.Step})
		return nil
	}
	return c
}
