package sim

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// Volume is a RAID volume. What is written to it is kept as the Content of its first disk.
type Volume struct {
	// Software is set for a volume that the agent built, and not the controller.
	Software bool   `json:"software,omitempty"`
	Level    string `json:"level"`
	Name     string `json:"name,omitempty"`
	// Gibibytes is rounded down.
	Gibibytes int64 `json:"gibibytes"`
	// Disks are indexes into Server.Disks.
	Disks []int `json:"disks"`
	id    int
}

// Volumes returns the server's RAID volumes, oldest first.
func (s *Server) Volumes() []Volume {
	s.mu.Lock()
	defer s.mu.Unlock()
	volumes := slices.Clone(s.volumes)
	for i := range volumes {
		volumes[i].id = 0
	}
	return volumes
}

func (s *Server) createVolumeLocked(volume Volume) (id int) {
	volume.id = len(s.record.RAID)
	s.volumes = append(s.volumes, volume)
	s.changeVolumeLocked("create", volume)
	return volume.id
}

func (s *Server) deleteVolumesLocked(doomed func(Volume) bool) {
	for _, volume := range s.volumes {
		if doomed(volume) {
			s.changeVolumeLocked("delete", volume)
		}
	}
	s.volumes = slices.DeleteFunc(s.volumes, doomed)
}

func (s *Server) changeVolumeLocked(action string, volume Volume) {
	for _, disk := range volume.Disks {
		s.disks[disk].Content = ""
	}
	kind := "hardware"
	if volume.Software {
		kind = "software"
	}
	s.record.RAID = append(s.record.RAID, fmt.Sprintf("%s %s RAID %s", action, kind, volume.Level))
}

// blockDevices are what the agent sees: the volumes, then the disks that are in none. holders has, for each, the
// index of the disk that holds its content.
func (s *Server) blockDevices() (devices []Disk, holders []int) {
	disks, used, arrays := s.Disks(), map[int]bool{}, 0
	for _, volume := range s.Volumes() {
		device := disks[volume.Disks[0]]
		device.Model, device.SizeBytes = "Lab RAID "+volume.Level, volume.Gibibytes<<30
		if volume.Software {
			device = Disk{Name: fmt.Sprintf("/dev/md%d", arrays), SizeBytes: device.SizeBytes}
			arrays++
		}
		devices, holders = append(devices, device), append(holders, volume.Disks[0])
		for _, disk := range volume.Disks {
			used[disk] = true
		}
	}
	for i, disk := range disks {
		if !used[i] {
			devices, holders = append(devices, disk), append(holders, i)
		}
	}
	return devices, holders
}

// raidTarget is a node's target_raid_config, as far as the agent reads it.
type raidTarget struct {
	LogicalDisks []struct {
		Level      string `json:"raid_level"`
		Controller string `json:"controller"`
		// Size is a number or "MAX".
		Size  expression      `json:"size_gb"`
		Disks json.RawMessage `json:"physical_disks"`
	} `json:"logical_disks"`
}

func (s *Server) deleteSoftwareRAID(ctx context.Context) error {
	return s.changeDisks(ctx, func() { s.deleteVolumesLocked(func(v Volume) bool { return v.Software }) })
}

// createSoftwareRAID insists on blank disks, as the real agent does.
func (s *Server) createSoftwareRAID(ctx context.Context, encoded json.RawMessage) error {
	var target raidTarget
	if err := json.Unmarshal(encoded, &target); err != nil {
		return err
	}
	if faults, _ := s.currentFaults(); faults.FailRAID {
		return errors.New("simulated RAID failure")
	}
	disks := s.Disks()
	if slices.ContainsFunc(disks, func(d Disk) bool { return d.Content != "" }) {
		return errors.New("partitions were found on a disk")
	}
	var volumes []Volume
	var taken int64
	for _, wanted := range target.LogicalDisks {
		members, err := chooseMembers(disks, wanted.Disks)
		if err != nil || wanted.Controller != "software" {
			return errors.Join(errors.New("this is no software RAID that these disks allow"), err)
		}
		volume := Volume{Software: true, Level: wanted.Level, Disks: members}
		if _, err := fmt.Sscan(string(wanted.Size), &volume.Gibibytes); err != nil {
			volume.Gibibytes = disks[slices.Min(members)].SizeBytes>>30 - taken // the first disk is the smallest
		}
		volumes, taken = append(volumes, volume), taken+volume.Gibibytes
	}
	return s.changeDisks(ctx, func() {
		for _, volume := range volumes {
			s.createVolumeLocked(volume)
		}
	})
}

// chooseMembers takes one disk for each set of hints, or all disks if there are none.
func chooseMembers(disks []Disk, encoded json.RawMessage) (members []int, err error) {
	wanted := make([]hints, len(disks))
	if encoded != nil {
		if err := json.Unmarshal(encoded, &wanted); err != nil {
			return nil, err
		}
	}
	for _, hint := range wanted {
		i := slices.IndexFunc(disks, func(d Disk) bool {
			return hint.match(d) && !slices.ContainsFunc(members, func(member int) bool { return disks[member] == d })
		})
		if i < 0 {
			return nil, fmt.Errorf("no disk matches %v", hint)
		}
		members = append(members, i)
	}
	return members, nil
}
