package bridge

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/kube"
)

// DefaultName is the namespace and the manager of a provider block that names none.
const DefaultName = "default"

// Settings are the parts of the provider's configuration that resources use, and that need no connection.
type Settings struct {
	// Namespace and Manager are empty while unknown.
	Namespace, Manager                     string
	AdoptExisting                          bool
	DeployISO, DeployKernel, DeployRamdisk string
	// Kubernetes is nil while unknown.
	Kubernetes *kube.Config
}
