package main

import (
	"fmt"
	"net/url"
)

// ownSite is the namespace and the manager of the states that are measured.
const ownSite = "site0"

func providerBlock(endpoint, site, settings string) string {
	return fmt.Sprintf(`
terraform {
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

provider "baremetal" {
  endpoint                  = %q
  namespace                 = %q
  manager                   = %[2]q
  max_concurrent_operations = 100
  %s
}
`, endpoint, site, settings)
}

// hosts are numbered from first. They have a BMC, and fake interfaces that never call it, so that Ironic's own work is
// all there is to wait for.
func (c counted) hosts(first, count int, tier string) string {
	files, _ := url.Parse(c.ImageURL) // the lab has made it
	return fmt.Sprintf(`
resource "baremetal_host" "h" {
  count = %d
  name  = "host${%d + count.index}"
  bmc = {
    address     = "redfish-virtualmedia+http://%s/redfish/v1/Systems/host${%[2]d + count.index}"
    username    = "admin"
    password_wo = "benchmark-password"
  }
  ironic = {
    driver     = "fake-hardware"
    interfaces = { for kind in ["bios", "boot", "deploy", "firmware", "inspect", "management", "power", "raid", "vendor"] : kind => "fake" }
  }
  inspection_mode   = "disabled"
  boot_mac_address  = format("52:54:00:%%02x:%%02x:00", floor((%[2]d + count.index) / 256), (%[2]d + count.index) %% 256)
  root_device_hints = { min_size_gigabytes = 200 }
  labels = {
    "example.com/rack"       = "rack${floor((%[2]d + count.index) / 40)}"
    "example.com/role"       = "worker"
    "example.com/room"       = "north"
    "example.com/generation" = "2025"
    "example.com/tier"       = %[4]q
  }
}
`, count, first, files.Host, tier)
}

// claims only reserve their hosts, unless a line gives an image.
func claims(first, count int, lines string) string {
	return fmt.Sprintf(`
resource "baremetal_host_claim" "c" {
  count         = %d
  name          = "claim${%d + count.index}"
  host_selector = { match_labels = { "example.com/role" = "worker" } }
  user_data_wo  = "#cloud-config\npackages: [nginx]\n"
  %s
}
`, count, first, lines)
}

func (c counted) image() string {
	return fmt.Sprintf("image = { url = %q, checksum = %q }\n", c.ImageURL, c.ImageChecksum)
}
