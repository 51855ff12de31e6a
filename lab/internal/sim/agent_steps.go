package sim

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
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
		{Interface: "deploy", Step: StepBurnInCPU, Abortable: true},
		{Interface: "deploy", Step: StepBurnInMemory, Abortable: true},
		{Interface: "deploy", Step: StepBurnInDisk, Abortable: true},
		{Interface: "raid", Step: "delete_configuration", Abortable: true},
		{Interface: "raid", Step: "create_configuration", Abortable: true},
	}
	serviceSteps = []offeredStep{{Interface: "deploy", Step: "inject_files"}}
	deploySteps  = []offeredStep{
		{Interface: "deploy", Step: stepEraseMetadata},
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

// agentError is a failure in the real agent's words, which Ironic passes on in last_error.
type agentError string

func (e agentError) Error() string { return string(e) }

// unexpectedIn words an exception that the real agent's step does not handle.
func unexpectedIn(kind, step string, exception error) error {
	return agentError(fmt.Sprintf("Unexpected exception performing %s step %s. %v", kind, step, exception))
}

type requestedStep struct {
	Interface string `json:"interface"`
	Step      string `json:"step"`
	Args      struct {
		Image       imageInfo `json:"image_info"`
		ConfigDrive string    `json:"configdrive"`
	} `json:"args"`
}

// runStep runs a clean, deploy or service step, and records a clean step that succeeds.
func (s *Server) runStep(ctx context.Context, kind string, encoded json.RawMessage, target node) error {
	var step requestedStep
	if err := json.Unmarshal(encoded, &step); err != nil {
		return err
	}
	if err := s.perform(ctx, step, target); err != nil {
		return err
	}
	if kind == "clean" {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.record.CleanSteps = append(s.record.CleanSteps, step.Interface+"."+step.Step)
	}
	return nil
}

func (s *Server) perform(ctx context.Context, step requestedStep, target node) error {
	switch step.Step {
	case stepEraseFull, stepEraseMetadata, stepEraseExpress:
		return s.erase(ctx, step.Step, target)
	case StepBurnInCPU, StepBurnInMemory, StepBurnInDisk:
		return s.burnIn(ctx, step.Step, target)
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
	root, err := s.beginWrite(ctx, step.Step, target)
	if err != nil {
		return err
	}
	write := Write{Disk: root.holder}
	if write.ImageURL, write.Checksum, err = step.Args.Image.verify(ctx); err != nil {
		return err
	}
	if write.ConfigDrive, err = decodeConfigDrive(step.Args.ConfigDrive); err != nil {
		return fmt.Errorf("reading the config drive: %w", err)
	}
	return s.changeDisks(ctx, func() {
		s.installLocked(root, write.ImageURL)
		s.record.Writes = append(s.record.Writes, write)
	})
}

func (s *Server) installCustom(ctx context.Context, target node) error {
	root, err := s.beginWrite(ctx, CustomStep, target)
	if err != nil {
		return err
	}
	return s.changeDisks(ctx, func() {
		s.installLocked(root, CustomStep)
		s.record.CustomSteps = append(s.record.CustomSteps, CustomStep)
	})
}

// beginWrite applies the write faults and picks the root disk.
func (s *Server) beginWrite(ctx context.Context, step string, target node) (blockDevice, error) {
	if s.waitWhile(ctx, func(f Faults) bool { return f.StallWrite }).FailWrite {
		return blockDevice{}, errors.New("simulated write failure")
	}
	devices := s.blockDevices()
	skip, err := target.skipListFor(devices)
	if err != nil {
		return blockDevice{}, unexpectedIn("deploy", step, err)
	}
	return target.rootDeviceHints().choose(slices.DeleteFunc(devices, func(d blockDevice) bool { return skip.names(d.Disk) }))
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
