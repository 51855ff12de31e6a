package sim

import "slices"

// noVolume stands in place of a volume's id, for bytes that lie outside any volume.
const noVolume = -1

// datum is something that can be read on a physical disk.
type datum struct {
	text string
	disk int
	// volume is the id of the volume that the bytes were written through, or noVolume.
	volume int
}

// WriteData puts a marker all over every disk, as root on the running system could. Only an overwrite removes it.
func (s *Server) WriteData(marker string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for disk := range s.disks {
		hidden := false
		for _, volume := range s.volumes {
			// A controller lets the system write only inside its volumes.
			if !volume.Software && slices.Contains(volume.Disks, disk) {
				s.storeLocked(datum{text: marker, disk: disk, volume: volume.id})
				hidden = true
			}
		}
		if !hidden {
			s.storeLocked(datum{text: marker, disk: disk, volume: noVolume})
		}
	}
}

// SetDiskContent puts a marker on a disk, as Content and as Data, so that a test can see if it survives.
// On a member of a RAID volume, the marker lies inside that volume.
func (s *Server) SetDiskContent(disk int, marker string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.disks[disk].Content = marker
	if marker == "" {
		return
	}
	written := datum{text: marker, disk: disk, volume: noVolume}
	if i := slices.IndexFunc(s.volumes, func(v Volume) bool { return slices.Contains(v.Disks, disk) }); i >= 0 {
		written.volume = s.volumes[i].id
	}
	s.storeLocked(written)
}

// Data returns what can be read on any of the disks, sorted and without repeats.
func (s *Server) Data() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var texts []string
	for _, stored := range s.data {
		texts = append(texts, stored.text)
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// Overwrites returns the Overwrites of each disk.
func (s *Server) Overwrites() (counts []int) {
	for _, disk := range s.Disks() {
		counts = append(counts, disk.Overwrites)
	}
	return counts
}

func (s *Server) dataOnLocked(disk int) (texts []string) {
	for _, stored := range s.data {
		if stored.disk == disk && !slices.Contains(texts, stored.text) {
			texts = append(texts, stored.text)
		}
	}
	return texts
}

func (s *Server) storeLocked(written datum) {
	if !slices.Contains(s.data, written) {
		s.data = append(s.data, written)
	}
}

// installLocked writes a system to a device and makes the server boot from it.
// Earlier data stays, because an image covers only the start of a disk.
func (s *Server) installLocked(device blockDevice, system string) {
	s.bootDisk, s.disks[device.holder].Content = device.holder, system
	for _, disk := range device.members() {
		s.storeLocked(datum{text: system, disk: disk, volume: device.volumeID()})
	}
}

// wipeLocked removes a device's partition table and signatures. Its Content is gone then, and its Data is not.
func (s *Server) wipeLocked(device blockDevice) {
	for _, disk := range device.members() {
		inside := slices.Contains(s.data, datum{text: s.disks[disk].Content, disk: disk, volume: device.volumeID()})
		if inside || !device.isSoftwareRAID() {
			s.disks[disk].Content = ""
		}
	}
}

// overwriteLocked overwrites every byte of the devices. On a disk that volumes do not fill, the rest stays readable.
func (s *Server) overwriteLocked(devices []blockDevice) {
	covered := make([]int64, len(s.disks))
	for _, device := range devices {
		s.wipeLocked(device)
		if device.volume != nil {
			s.data = slices.DeleteFunc(s.data, func(d datum) bool { return d.volume == device.volume.id })
		}
		// A software array never fills a disk, because it lies in partitions.
		if !device.isSoftwareRAID() {
			for _, disk := range device.members() {
				covered[disk] += device.bytesPerMember()
			}
		}
	}
	for disk, bytes := range covered {
		if bytes >= s.disks[disk].SizeBytes {
			s.data = slices.DeleteFunc(s.data, func(d datum) bool { return d.disk == disk })
			s.disks[disk].Overwrites++
		}
	}
}
