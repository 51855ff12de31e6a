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
	// volume is nil for a physical disk.
	volume *Volume
	// holdsArrayMember is set if the device has a partition that belongs to a software array.
	holdsArrayMember bool
}

// members returns the physical disks that the device lies on.
func (d blockDevice) members() []int {
	if d.volume == nil {
		return []int{d.holder}
	}
	return d.volume.Disks
}

func (d blockDevice) volumeID() int {
	if d.volume == nil {
		return noVolume
	}
	return d.volume.id
}

func (d blockDevice) isSoftwareRAID() bool { return d.volume != nil && d.volume.Software }

// bytesPerMember is the room that the device takes on each of its physical disks.
func (d blockDevice) bytesPerMember() int64 {
	if d.volume != nil && d.volume.Level == "0" {
		return d.SizeBytes / int64(len(d.volume.Disks))
	}
	return d.SizeBytes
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

	var scsi, nvme, arrays []blockDevice
	for _, volume := range volumes {
		device := blockDevice{Disk: Disk{SizeBytes: volume.Gibibytes << 30}, holder: volume.Disks[0], volume: &volume}
		device.Rotational = slices.ContainsFunc(volume.Disks, func(member int) bool { return disks[member].Rotational })
		if volume.Software {
			device.Name = fmt.Sprintf("/dev/md%d", len(arrays))
			arrays = append(arrays, device)
			continue
		}
		device.Model = "Lab RAID " + volume.Level
		device.identify(s.options, fmt.Sprintf("volume%d", volume.id), len(disks)+volume.id)
		if s.options.Hardware.VolumesShareWWN {
			device.shareWWN(s.options)
		}
		scsi = append(scsi, device)
		for _, member := range volume.Disks {
			hidden[member] = true
		}
	}
	for i, disk := range disks {
		switch {
		case hidden[i]:
		case disk.kind == nvmeDisk:
			nvme = append(nvme, blockDevice{Disk: disk, holder: i})
		default:
			scsi = append(scsi, blockDevice{Disk: disk, holder: i})
		}
	}
	if s.probesInReverse() {
		slices.Reverse(scsi)
	}
	for i := range scsi {
		scsi[i].Name = scsiDiskName(i)
	}
	devices := slices.Concat(scsi, nvme)
	for i, device := range devices {
		devices[i].holdsArrayMember = slices.ContainsFunc(arrays, func(array blockDevice) bool {
			return slices.Contains(array.members(), device.holder)
		})
	}
	return slices.Insert(devices, min(1, len(devices)), arrays...)
}
