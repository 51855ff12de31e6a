package sim

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"
)

// The real agent's burn-in steps.
const (
	StepBurnInCPU    = "burnin_cpu"
	StepBurnInMemory = "burnin_memory"
	StepBurnInDisk   = "burnin_disk"
)

// defaultStressSeconds is how long the real agent runs stress-ng unless driver_info says otherwise.
const defaultStressSeconds = "86400"

// burnInSettings are the entries of driver_info that say how many seconds each step runs.
type burnInSettings struct {
	CPU    expression `json:"agent_burnin_cpu_timeout"`
	Memory expression `json:"agent_burnin_vm_timeout"`
	Disk   expression `json:"agent_burnin_fio_disk_runtime"`
}

// burnInCommand is the program that a step runs.
type burnInCommand struct {
	// label is how the real agent names it in an error.
	label, program, arguments string
	seconds                   expression
	// complaint is what the program prints when the hardware is faulty.
	complaint string
}

func burnInCommandOf(step string, settings burnInSettings) burnInCommand {
	switch step {
	case StepBurnInCPU:
		seconds := cmp.Or(settings.CPU, defaultStressSeconds)
		return burnInCommand{"stress-ng (cpu)", "stress-ng", fmt.Sprintf("--cpu 0 --timeout %s --metrics-brief", seconds), seconds,
			"stress-ng: simulated fault: cpu stressor terminated on signal 7 (SIGBUS)"}
	case StepBurnInMemory:
		seconds := cmp.Or(settings.Memory, defaultStressSeconds)
		return burnInCommand{"stress-ng (vm)", "stress-ng", fmt.Sprintf("--vm 0 --timeout %s --vm-bytes 98%% --metrics-brief", seconds), seconds,
			"stress-ng: simulated fault: vm stressor terminated on signal 7 (SIGBUS)"}
	}
	seconds := cmp.Or(settings.Disk, "0")
	return burnInCommand{"fio (disk)", "fio", fmt.Sprintf("--rw readwrite --verify crc32c --runtime %s --time_based", seconds), seconds,
		"crc32c: simulated verify failure"}
}

func (c burnInCommand) failure(complaint string) error {
	return agentError(fmt.Sprintf("%s failed with error Unexpected error while running command.\nCommand: %s %s\nExit code: 2\nStdout: ''\nStderr: '%s'",
		c.label, c.program, c.arguments, complaint))
}

// burnIn runs for as long as driver_info says. Like the real agent's, the test of the disks disregards the node's skip list.
// It destroys what boots from each device, and leaves the data: a test that ends by the clock may not reach every block.
func (s *Server) burnIn(ctx context.Context, step string, target node) error {
	command := burnInCommandOf(step, target.BurnIn)
	if faults, _ := s.currentFaults(); faults.NoBurnInTools {
		return agentError(fmt.Sprintf("%s failed with error [Errno 2] No such file or directory: '%s'", command.label, command.program))
	}
	seconds, err := strconv.Atoi(string(command.seconds))
	if err != nil {
		return command.failure("illegal time specifier")
	}
	if step == StepBurnInDisk {
		devices := s.blockDevices()
		if len(devices) == 0 {
			return command.failure("No job(s) defined")
		}
		err = s.changeDisks(ctx, func() {
			for _, device := range devices {
				s.wipeLocked(device)
			}
			s.deleteVolumesLocked(func(volume Volume) bool { return volume.Software })
		})
	}
	select {
	case <-ctx.Done():
	case <-time.After(time.Duration(seconds) * time.Second):
	}
	if faults, _ := s.currentFaults(); faults.FailBurnIn == step {
		return command.failure(command.complaint)
	}
	return cmp.Or(err, ctx.Err())
}
