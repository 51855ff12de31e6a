package ironic

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// On MariaDB, each of a node's JSON fields but instance_info holds 65,535 bytes. SQLite takes far more, so nothing but
// these limits keeps what works on one working on the other.
const (
	// maxRecordBytes leaves some of "extra" to other tools.
	maxRecordBytes = 60 << 10
	// maxDeclaredBytes leaves room in the record for three reasons, the ports and a hardware summary.
	maxDeclaredBytes = 32 << 10
	maxReasonBytes   = 4 << 10
	// maxFieldBytes leaves room for what Ironic and other tools add to a field.
	maxFieldBytes = 48 << 10
)

// storedSize is no less than what Python's json.dumps makes of the value, which is what Ironic stores.
func storedSize[T any](value T) int {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // only plain structs and parsed JSON come here
	size := 0
	for _, r := range encoded.String() {
		switch {
		case r == ',' || r == ':':
			size += len(", ")
		case r > 0xFFFF:
			size += len(`\ud83d\ude00`)
		case r > '~':
			size += len(`\u00e9`)
		default:
			size++
		}
	}
	return size
}

// CheckSize refuses a host whose settings are each within their limit, and together do not fit into Ironic's database.
func CheckSize(host host.Spec) error {
	for _, part := range []struct {
		what        string
		size, limit int
	}{
		{"labels, hints, triggers, expectations, ports, RAID, firmware and the keys under ironic", storedSize(host.FullestRecord()), maxDeclaredBytes},
		{"BMC details, ironic.driver_info and ironic.driver_info_wo", storedSize(host.Access.DriverInfo) + storedSize(host.Access.Secrets), maxFieldBytes},
		{"ironic.properties", storedSize(host.Properties), maxFieldBytes},
		{"preprovisioning_network_data", storedSize(host.NetworkData), maxFieldBytes},
	} {
		if part.size > part.limit {
			return fmt.Errorf("its %s would take %d bytes in Ironic's database, and the limit is %d", part.what, part.size, part.limit)
		}
	}
	return nil
}

// leastNICs is how many network interfaces a record keeps at the cost of its list of disks.
const leastNICs = 16

// fitted shortens the lists of the hardware summary until the record fits.
func fitted(record node.HostRecord) (storedHost, error) {
	for storedSize(record) > maxRecordBytes {
		if record.Hardware == nil || len(record.Hardware.NICs)+len(record.Hardware.Storage) == 0 {
			return storedHost{}, &Error{
				Reason: fmt.Sprintf("the host's record would take %d bytes, and the limit is %d", storedSize(record), maxRecordBytes),
				advice: "Give the host fewer labels or settings.",
			}
		}
		hardware := *record.Hardware
		// Nothing is decided from a list of disks that was cut, so that one is cut last.
		if nics := len(hardware.NICs); nics > leastNICs || nics > 0 && len(hardware.Storage) == 0 {
			hardware.NICs = hardware.NICs[:nics-1]
		} else {
			hardware.Storage, hardware.StorageCut = hardware.Storage[:len(hardware.Storage)-1], true
		}
		record.Hardware = &hardware
	}
	return storedHost{newRevision(), record}, nil
}

// clipped keeps both ends of a long reason, since the cause comes first in some and last in others.
func clipped(reason string) string {
	if len(reason) < maxReasonBytes/len(`\u0000`) {
		return reason
	}
	for text, kept := []rune(reason), maxReasonBytes/2; storedSize(reason) > maxReasonBytes; kept = kept * 9 / 10 {
		if 2*kept < utf8.RuneCountInString(reason) {
			reason = string(text[:kept]) + " [...] " + string(text[len(text)-kept:])
		}
	}
	return reason
}
