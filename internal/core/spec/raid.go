package spec

import (
	"fmt"
	"strings"
)

// RAIDKind says what builds the volumes.
type RAIDKind string

// Kinds of RAID.
const (
	HardwareRAID RAIDKind = "hardware"
	SoftwareRAID RAIDKind = "software"
)

// AgentRAID is the RAID interface that builds software RAID.
const AgentRAID = "agent"

// NoRAID is the RAID interface of a node that cannot build volumes.
const NoRAID = "no-raid"

// RAID is the whole layout of a host's disks. With no volumes, it asks for those of its kind to be deleted.
type RAID struct {
	Kind    RAIDKind `json:"kind"`
	Volumes []Volume `json:"volumes,omitempty"`
}

// Volume is one logical disk.
type Volume struct {
	Level string `json:"level"`
	// SizeGibibytes is zero for all the space there is.
	SizeGibibytes int64 `json:"size_gibibytes,omitempty"`

	// These are for hardware RAID.
	Name       string   `json:"name,omitempty"`
	Rotational *bool    `json:"rotational,omitempty"`
	Controller string   `json:"controller,omitempty"`
	Disks      []string `json:"disks,omitempty"`
	DiskCount  int64    `json:"disk_count,omitempty"`

	// These are for software RAID.
	DiskHints []Hints `json:"disk_hints,omitempty"`
	Root      bool    `json:"root,omitempty"`
}

// Parsers of RAID levels.
var (
	ParseHardwareLevel = OneOf("0", "1", "2", "5", "6", "1+0", "5+0", "6+0")
	ParseSoftwareLevel = OneOf("0", "1", "1+0")
)

var leastDisks = map[string]int64{"0": 1, "1": 2, "2": 3, "5": 3, "6": 4, "1+0": 4, "5+0": 6, "6+0": 8}

// CheckDiskCount says why a level cannot be built from this many disks. Ironic would find out only after it has
// deleted the old volumes.
func (k RAIDKind) CheckDiskCount(level string, count int64) error {
	switch {
	case count < leastDisks[level]:
		return fmt.Errorf("level %s needs at least %d disks, not %d", level, leastDisks[level], count)
	case k == HardwareRAID && strings.HasSuffix(level, "+0") && count%2 != 0:
		return fmt.Errorf("level %s needs an even number of disks, not %d", level, count)
	}
	return nil
}

// StepName says in messages what building the layout does.
func (r RAID) StepName() string {
	if len(r.Volumes) == 0 {
		return "delete the " + string(r.Kind) + " RAID"
	}
	return "build the " + string(r.Kind) + " RAID"
}

// BuildsSoftwareRAID tells the layouts that Ironic must know of at each install, to put a boot loader on every disk.
func (r RAID) BuildsSoftwareRAID() bool { return r.Kind == SoftwareRAID && len(r.Volumes) > 0 }
