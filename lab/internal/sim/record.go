package sim

import (
	"encoding/json"
	"fmt"
)

// Record is what has been done to a server, oldest first. Work that failed or
// was cut short is not in it.
type Record struct {
	Boots     []Boot     `json:"boots"`
	PowerOffs []PowerOff `json:"power_offs"`
	// Erases counts the cleanings and installs in which an erase step succeeded, however many did.
	// A step succeeds even if it passes over disks: Disk.Overwrites and Disk.Data tell what it did.
	Erases int `json:"erases"`
	// EraseKinds has the most thorough kind of erase in each of those.
	EraseKinds []EraseKind `json:"erase_kinds"`
	// CleanSteps has the agent's clean steps, such as "raid.delete_configuration".
	CleanSteps []string     `json:"clean_steps"`
	Writes     []Write      `json:"writes"`
	Media      []MediaEvent `json:"media"`
	// CustomSteps names the custom deploy steps that ran.
	CustomSteps []string `json:"custom_steps"`
	// RAID has entries such as "create hardware RAID 1" and "delete software RAID 0".
	RAID []string `json:"raid"`
	// BIOSChanges has an entry such as `AssetTag="r1" BootDelaySeconds=9` for each boot that took new settings.
	BIOSChanges []string `json:"bios_changes"`
	// Flashes has entries such as "bios 2.0".
	Flashes []string `json:"flashes"`
	// RescueLogins has, for each rescue ramdisk that Ironic handed over to its user, the hash of the password.
	RescueLogins []string `json:"rescue_logins"`
}

// BootSource is the kind of thing that a server booted.
type BootSource string

// Only BootRamdisk runs an agent.
const (
	BootRamdisk BootSource = "ramdisk"
	BootLiveISO BootSource = "live-iso"
	BootDisk    BootSource = "disk"
)

// Boot is one start of the server.
type Boot struct {
	Source BootSource `json:"source"`
	// Image is the boot disk's Content, or a live ISO's image as in MediaEvent.
	// It is empty for the ramdisk.
	Image string `json:"image,omitempty"`
}

// PowerOff is the way in which a running server was stopped or restarted.
type PowerOff string

// A soft power-off lets the operating system shut down; a hard one does not.
const (
	SoftPowerOff PowerOff = "soft"
	HardPowerOff PowerOff = "hard"
)

// EraseKind says how thoroughly disks were erased.
type EraseKind string

// A metadata erase removes partition tables and signatures, and leaves the data
// readable. A full one overwrites each disk that the agent does not pass over.
const (
	EraseMetadata EraseKind = "metadata"
	EraseFull     EraseKind = "full"
)

// Write is one image written to a disk, with its config drive.
type Write struct {
	// Disk is an index into Server.Disks.
	Disk     int    `json:"disk"`
	ImageURL string `json:"image_url"`
	// Checksum is the digest that the image was checked against, in hex.
	Checksum string `json:"checksum"`
	ConfigDrive
}

// ConfigDrive is what cloud-init would find. All is empty if there was no drive.
type ConfigDrive struct {
	UserData    string   `json:"user_data"`
	MetaData    Document `json:"meta_data"`
	NetworkData Document `json:"network_data"`
}

// Document is a JSON object whose shape is up to the user.
type Document = map[string]any

// MediaAction is something done to the virtual CD drive.
type MediaAction string

// The things that can be done to the drive.
const (
	MediaInsert MediaAction = "insert"
	MediaEject  MediaAction = "eject"
)

// MediaEvent is one CD going in or out.
type MediaEvent struct {
	Action MediaAction `json:"action"`
	// Image is, for an ISO made by NewISO, the URL that it was made for, even when
	// Ironic serves the BMC a copy. Otherwise it is the URL that the BMC was given.
	Image string `json:"image"`
}

// Record returns a deep copy of the server's record.
func (s *Server) Record() Record {
	s.mu.Lock()
	defer s.mu.Unlock()
	var copied Record
	encoded, err := json.Marshal(s.record)
	if err == nil {
		err = json.Unmarshal(encoded, &copied)
	}
	if err != nil {
		panic(fmt.Sprintf("a record holds only JSON values, yet: %v", err))
	}
	return copied
}
