package provider

import (
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/quick"
)

// QuickServerOf is the part of NewServer's result that must answer as the framework does.
func QuickServerOf(server tfprotov6.ProviderServer) *quick.Server {
	return server.(plainDiagnostics).Server
}
