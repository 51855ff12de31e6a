// Command terraform-provider-baremetal is a Terraform and OpenTofu provider for bare metal hosts in Ironic.
package main

import (
	"context"
	"flag"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider"
)

// version is set by the release build.
var version = "dev"

func main() {
	debug := flag.Bool("debug", false, "wait for a debugger, and print how the CLI can attach to this process")
	flag.Parse()
	if err := tune(); err != nil {
		log.Fatal(err)
	}

	options := providerserver.ServeOpts{Address: "registry.terraform.io/terraformproviderbaremetal/baremetal", Debug: *debug}
	if err := providerserver.Serve(context.Background(), provider.New(version), options); err != nil {
		log.Fatal(err)
	}
}
