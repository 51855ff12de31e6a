package sim

import (
	"fmt"
	"slices"
)

// blockDevice is a disk or a volume as the agent sees it during one boot.
type blockDevice struct {
	Disk
	// holder is the index of the physical disk that keeps the device's content.
	holder int
}

// probesInReverse is true in every second boot of the ramdisk. Linux probes devices
// in parallel, so on a real server their order can change with any boot.
func (s *Server) probesInReverse() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ramdiskBoots > 0 && s.ramdiskBoots%2 == 0
}

// blockDevices lists what the agent sees, in lsblk's order. A controller hides the
// members of its volumes. Software RAID does not, and follows the first disk.
func (s *Server) blockDevices() []blockDevice {
	disks, hidden := s.Disks(), map[int]bool{}
	s.mu.Lock()
	volumes := slices.Clone(s.volumes)
	s.mu.Unlock()

	var scsi, arrays []blockDevice
	for _, volume := range volumes {
		device := blockDevice{Disk: Disk{SizeBytes: volume.Gibibytes << 30}, holder: volume.Disks[0]}
		device.Rotational = slices.ContainsFunc(volume.Disks, func(member int) bool { return disks[member].Rotational })
		if volume.Software {
			device.Name = fmt.Sprintf("/dev/md%d", len(arrays))
			arrays = append(arrays, device)
			continue
		}
		device.Model = "Lab RAID " + volume.Level
		device.identify(s.options, fmt.Sprintf("volume%d", volume.id), len(disks)+volume.id)
		scsi = append(scsi, device)
		for _, member := range volume.Disks {
			hidden[member] = true
		}
	}
	for i, disk := range disks {
		if !hidden[i] {
			scsi = append(scsi, blockDevice{Disk: disk, holder: i})
		}
	}
	if s.probesInReverse() {
		slices.Reverse(scsi)
	}
	for i := range scsi {
		scsi[i].Name = scsiDiskName(i)
	}
	return slices.Insert(scsi, 1, arrays...)
}
