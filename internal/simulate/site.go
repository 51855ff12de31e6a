package simulate

import (
	"context"
	"net/http"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Site is an Ironic with its machines, modelled or real.
type Site interface {
	// Endpoint is Ironic's URL.
	Endpoint() string
	// Prefix goes before the name of each namespace and manager, so that scenarios can share one Ironic.
	Prefix() string
	// Send delivers a request to Ironic or the image server. caller names who is to blame for its effects.
	Send(caller string, request *http.Request, pause Pause) (*http.Response, error)
	// BMC tells how to reach a machine.
	BMC(machine string) BMC
	// Image is the file of that name. The names that have a meaning are the constants below.
	Image(name string) spec.Workload
	// Firmware is the URL of a BIOS image.
	Firmware(version string) string
	// Probe is nil if the system that has this user data answers.
	Probe(userData string) error
	// Disturb takes a step of the world's.
	Disturb(ctx context.Context, step Step) error
	// Look tells how a machine is now.
	Look(machine string) Sight
	// Patience is the time limit of an operation whose resource sets none.
	Patience() time.Duration
}

// Pause holds a request back for as long as the network would. A Site calls it before each stage of the request.
type Pause func()

// Images that are more than a name. Any other is a good raw image.
const (
	// MissingImage is a 404.
	MissingImage = "missing"
	// CorruptImage fails its checksum once the disk is overwritten, and CorruptQCOW2 does before that.
	CorruptImage = "corrupt"
	CorruptQCOW2 = "corrupt.qcow2"
	// HangingImage boots and never answers.
	HangingImage = "hanging"
	// LiveImage is an ISO that is booted and not written. Any name that ends in ".iso" is an ISO.
	LiveImage = "live.iso"
)

// BMC is what a host's configuration needs of its machine.
type BMC struct {
	Address, Username, Password, MAC string
	// Disks are the serial numbers of the system disk and of the data disk.
	Disks [2]string
}

// Sight is what can be seen of a machine, in terms that the model and the lab share.
type Sight struct {
	On bool
	// Image is the name of the image on the disks, or empty.
	Image string
	// Data are the owners whose bytes can be read on the disks, in order. OwnerOf tells them from user data.
	Data []string
}
