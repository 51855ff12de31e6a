package sim

import (
	"context"
	"fmt"
)

// Machine runs real code behind a server's BMC. Only power, the boot device and
// the CD reach it: the BMC's inventory, RAID and firmware stay simulated.
type Machine interface {
	// Start boots the ISO at isoURL, or the disks if that is empty. It does nothing while the machine runs.
	Start(ctx context.Context, isoURL string) error
	// Running turns false also when the machine switches itself off.
	Running() bool
	CutPower()
	// PressPowerButton asks the running system to shut down, and does not wait for that.
	PressPowerButton(ctx context.Context) error
}

func (s *Server) resetMachine(ctx context.Context, machine Machine, resetType string) error {
	switch resetType {
	case "On", "ForceOn":
		return s.startMachine(ctx, machine)
	case "ForceOff":
		machine.CutPower()
		return nil
	case "ForceRestart":
		machine.CutPower()
		return s.startMachine(ctx, machine)
	case "GracefulShutdown":
		return machine.PressPowerButton(ctx)
	default:
		return fmt.Errorf("unsupported reset type %s", resetType)
	}
}

func (s *Server) startMachine(ctx context.Context, machine Machine) error {
	if machine.Running() {
		return nil
	}
	isoURL := ""
	if booted := s.bootMedium(ctx); booted != nil {
		isoURL = booted.url
	}
	s.mu.Lock()
	s.firmware.spendOneTimeOverride()
	s.mu.Unlock()
	return machine.Start(ctx, isoURL)
}
