package spec

import (
	"slices"
	"time"
)

// At its defaults Ironic has the agent overwrite each disk twice, and four disks at a time.
const (
	shredPasses     = 2
	shredsAtOnce    = 4
	hardDiskSpeed   = 200e6 // bytes a second
	solidStateSpeed = 400e6
)

// ShredTime estimates how long it takes to overwrite the disks. One that can erase itself securely may be much quicker.
func ShredTime(disks []Disk) time.Duration {
	busyUntil := make([]time.Duration, shredsAtOnce)
	for _, disk := range disks {
		speed := hardDiskSpeed
		if disk.Rotational != nil && !*disk.Rotational {
			speed = solidStateSpeed
		}
		firstFree := slices.Index(busyUntil, slices.Min(busyUntil))
		busyUntil[firstFree] += time.Duration(shredPasses * float64(disk.SizeBytes) / speed * float64(time.Second))
	}
	return slices.Max(busyUntil)
}
