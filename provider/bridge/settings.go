package bridge

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/kube"
)

const DefaultName = "default"

// Settings are the parts of the configuration that need no connection.
type Settings struct {
	// Namespace and Manager are empty while unknown.
	Namespace, Manager                     string
	AdoptExisting                          bool
	DeployISO, DeployKernel, DeployRamdisk string
	// Kubernetes is nil while unknown.
	Kubernetes *kube.Config
}
