package labelsync

import (
	"cmp"
	"strings"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

const (
	providerIDScheme = "metal3://"
	// hostUUIDLabel is where a kubelet is told to put the "uuid" of its meta data.
	hostUUIDLabel = "metal3.io/uuid"
	hostnameLabel = "kubernetes.io/hostname"
)

// KubeNode is a Kubernetes Node. A plain Node is Ironic's.
type KubeNode struct {
	Name, UID, ProviderID string
	Labels                map[string]string
	// SystemUUID is the firmware's UUID of the machine from which the kubelet last reported.
	SystemUUID string

	// Silent says that the kubelet has stopped reporting. A Node can be neither Ready nor Silent.
	Ready, Silent bool
	// ReportedAt is when the kubelet last said that it is Ready, or not, or else when it was found to be silent.
	ReportedAt time.Time
	BootID     string

	Cordoned bool
	// CordonedFor is the id of the claim whose drain has cordoned the Node. It is empty for anybody else's cordon.
	CordonedFor string
}

// namedHost is the host in a provider ID of the form metal3://namespace/host/machine.
func (k KubeNode) namedHost() (spec.ID, bool) {
	rest, ours := strings.CutPrefix(k.ProviderID, providerIDScheme)
	parts := strings.Split(rest, "/")
	if !ours || len(parts) < 2 {
		return spec.ID{}, false
	}
	return spec.ID{Namespace: parts[0], Name: parts[1]}, true
}

func (k KubeNode) hostname() string { return foldHostname(cmp.Or(k.Labels[hostnameLabel], k.Name)) }
