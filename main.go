// Command terraform-provider-baremetal is a Terraform and OpenTofu provider for bare metal hosts in Ironic.
package main

import (
	"flag"
	"log"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/serve"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider"
)

// version is set by the release build.
var version = "dev"

func main() {
	debug := flag.Bool("debug", false, "wait for a debugger, and print how the CLI can attach to this process")
	flag.Parse()
	if err := serve.Tune(); err != nil {
		log.Fatal(err)
	}

	var options []tf6server.ServeOpt
	if *debug {
		options = append(options, tf6server.WithManagedDebug())
	}
	server := func() tfprotov6.ProviderServer { return provider.NewServer(version) }
	if err := tf6server.Serve("registry.terraform.io/terraformproviderbaremetal/baremetal", server, options...); err != nil {
		log.Fatal(err)
	}
}
