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

// BuildSoftwareRAID has the running system build a RAID 1 array from a spare partition on each of these disks.
// The disks keep their Content and Data. The agent's erases pass over them until it has deleted the array.
func (s *Server) BuildSoftwareRAID(disk int, more ...int) {
	const partitionGibibytes = 16
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addVolumeLocked(Volume{Software: true, Level: "1", Gibibytes: partitionGibibytes, Disks: append([]int{disk}, more...)})
}

// BuildHardwareRAID has the controller build a volume behind Ironic's back. Its disks lose their Content.
func (s *Server) BuildHardwareRAID(level string, gibibytes int64, disk int, more ...int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.createVolumeLocked(Volume{Level: level, Gibibytes: gibibytes, Disks: append([]int{disk}, more...)})
}

// createVolumeLocked builds a volume in place of the Content of its disks.
func (s *Server) createVolumeLocked(volume Volume) (id int) {
	s.wipeMembersLocked(volume)
	return s.addVolumeLocked(volume)
}

func (s *Server) addVolumeLocked(volume Volume) (id int) {
	volume.id = len(s.record.RAID)
	s.volumes = append(s.volumes, volume)
	s.recordVolumeLocked("create", volume)
	return volume.id
}

func (s *Server) deleteVolumesLocked(doomed func(Volume) bool) {
	for _, volume := range s.volumes {
		if doomed(volume) {
			s.wipeMembersLocked(volume)
			s.recordVolumeLocked("delete", volume)
		}
	}
	s.volumes = slices.DeleteFunc(s.volumes, doomed)
}

// wipeMembersLocked leaves the disks' Data, because neither building nor deleting a volume overwrites anything.
func (s *Server) wipeMembersLocked(volume Volume) {
	for _, disk := range volume.Disks {
		s.disks[disk].Content = ""
	}
}

func (s *Server) recordVolumeLocked(action string, volume Volume) {
	kind := "hardware"
	if volume.Software {
		kind = "software"
	}
	s.record.RAID = append(s.record.RAID, fmt.Sprintf("%s %s RAID %s", action, kind, volume.Level))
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

// deleteSoftwareRAID deletes every array. Like the real agent, it does so even on a disk that is on the skip list.
func (s *Server) deleteSoftwareRAID(ctx context.Context) error {
	return s.changeDisks(ctx, func() { s.deleteVolumesLocked(func(v Volume) bool { return v.Software }) })
}

// createSoftwareRAID insists that its disks have no partitions, as the real agent does. It too ignores the skip list.
func (s *Server) createSoftwareRAID(ctx context.Context, encoded json.RawMessage) error {
	var target raidTarget
	if err := json.Unmarshal(encoded, &target); err != nil {
		return err
	}
	if faults, _ := s.currentFaults(); faults.FailRAID {
		return errors.New("simulated RAID failure")
	}
	disks, devices := s.Disks(), s.blockDevices()
	var volumes []Volume
	var taken int64
	for _, wanted := range target.LogicalDisks {
		members, err := chooseMembers(devices, wanted.Disks)
		if err != nil || len(members) == 0 || wanted.Controller != "software" {
			return errors.Join(errors.New("this is no software RAID that these disks allow"), err)
		}
		for _, device := range devices {
			if slices.Contains(members, device.holder) && (disks[device.holder].Content != "" || device.holdsArrayMember) {
				return fmt.Errorf("partitions were found on %s", device.Name)
			}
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
func chooseMembers(devices []blockDevice, encoded json.RawMessage) (members []int, err error) {
	if encoded == nil {
		for _, device := range devices {
			members = append(members, device.holder)
		}
		slices.Sort(members)
		return members, nil
	}
	var wanted []hints
	if err := json.Unmarshal(encoded, &wanted); err != nil {
		return nil, err
	}
	for _, hint := range wanted {
		i := slices.IndexFunc(devices, func(d blockDevice) bool { return hint.match(d.Disk) && !slices.Contains(members, d.holder) })
		if i < 0 {
			return nil, fmt.Errorf("no disk matches %v", hint)
		}
		members = append(members, devices[i].holder)
	}
	return members, nil
}
