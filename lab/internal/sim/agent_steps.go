package sim

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

// CustomStep is the deploy step that the agent offers to the custom-agent
// deploy interface. It overwrites the root disk.
const CustomStep = "install_custom"

type offeredStep struct {
	Interface       string `json:"interface"`
	Step            string `json:"step"`
	Priority        int    `json:"priority"`
	Abortable       bool   `json:"abortable"`
	RebootRequested bool   `json:"reboot_requested"`
}

// The priorities are the real agent's. Ironic's configuration overrides them.
var (
	cleanSteps = []offeredStep{
		{Interface: "deploy", Step: stepEraseFull, Priority: 10, Abortable: true},
		{Interface: "deploy", Step: stepEraseMetadata, Priority: 99, Abortable: true},
		{Interface: "deploy", Step: stepEraseExpress, Abortable: true},
		{Interface: "deploy", Step: "erase_pstore", Abortable: true},
		{Interface: "raid", Step: "delete_configuration", Abortable: true},
		{Interface: "raid", Step: "create_configuration", Abortable: true},
	}
	serviceSteps = []offeredStep{{Interface: "deploy", Step: "inject_files"}}
	deploySteps  = []offeredStep{
		{Interface: "deploy", Step: "write_image"},
		{Interface: "deploy", Step: CustomStep},
	}
)

func offer(kind string, steps []offeredStep) object {
	return object{
		kind + "_steps":            object{"LabHardwareManager": append([]offeredStep{}, steps...)},
		"hardware_manager_version": object{"LabHardwareManager": "1"},
	}
}

type requestedStep struct {
	Step string `json:"step"`
	Args struct {
		Image       imageInfo `json:"image_info"`
		ConfigDrive string    `json:"configdrive"`
	} `json:"args"`
}

func (s *Server) runStep(ctx context.Context, encoded json.RawMessage, target node) error {
	var step requestedStep
	if err := json.Unmarshal(encoded, &step); err != nil {
		return err
	}
	if kind, erases := eraseKinds[step.Step]; erases {
		return s.erase(ctx, kind, target.Cleaning)
	}
	switch step.Step {
	case "delete_configuration":
		return s.deleteSoftwareRAID(ctx)
	case "create_configuration":
		return s.createSoftwareRAID(ctx, target.RAID)
	case "erase_pstore", "inject_files":
		return nil // a simulated server has no crash logs, and nobody gives it files
	case "write_image":
		return s.writeImage(ctx, step, target)
	case CustomStep:
		return s.installCustom(ctx, target)
	default:
		return fmt.Errorf("unknown step %q", step.Step)
	}
}

func (s *Server) writeImage(ctx context.Context, step requestedStep, target node) error {
	disk, err := s.beginWrite(ctx, target)
	if err != nil {
		return err
	}
	write := Write{Disk: disk}
	if write.ImageURL, write.Checksum, err = step.Args.Image.verify(ctx); err != nil {
		return err
	}
	if write.ConfigDrive, err = decodeConfigDrive(step.Args.ConfigDrive); err != nil {
		return fmt.Errorf("reading the config drive: %w", err)
	}
	return s.changeDisks(ctx, func() {
		s.bootDisk, s.disks[disk].Content = disk, write.ImageURL
		s.record.Writes = append(s.record.Writes, write)
	})
}

func (s *Server) installCustom(ctx context.Context, target node) error {
	disk, err := s.beginWrite(ctx, target)
	if err != nil {
		return err
	}
	return s.changeDisks(ctx, func() {
		s.bootDisk, s.disks[disk].Content = disk, CustomStep
		s.record.CustomSteps = append(s.record.CustomSteps, CustomStep)
	})
}

// beginWrite applies the write faults and picks the root disk.
func (s *Server) beginWrite(ctx context.Context, target node) (disk int, err error) {
	if s.waitWhile(ctx, func(f Faults) bool { return f.StallWrite }).FailWrite {
		return 0, errors.New("simulated write failure")
	}
	device, err := target.rootDeviceHints().choose(s.blockDevices())
	return device.holder, err
}

// waitWhile returns the faults once stalled is false for them or ctx has ended.
func (s *Server) waitWhile(ctx context.Context, stalled func(Faults) bool) Faults {
	for {
		faults, changed := s.currentFaults()
		if !stalled(faults) {
			return faults
		}
		select {
		case <-ctx.Done():
			return faults
		case <-changed:
		}
	}
}

// changeDisks calls change under the lock, unless the power was cut meanwhile.
func (s *Server) changeDisks(ctx context.Context, change func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	change()
	return nil
}
