package main

import "fmt"

func providerBlock(endpoint string) string {
	return fmt.Sprintf(`
terraform {
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

provider "baremetal" {
  endpoint                  = %q
  max_concurrent_operations = %d
}
`, endpoint, smallFleet)
}

// hosts are fake hardware, so that Ironic's own work is all there is to wait for.
func hosts(count int) string {
	return fmt.Sprintf(`
resource "baremetal_host" "h" {
  count            = %d
  name             = "h${count.index}"
  ironic           = { driver = "fake-hardware" }
  inspection_mode  = "disabled"
  boot_mac_address = format("52:54:00:00:%%02x:%%02x", floor(count.index / 256), count.index %% 256)
  labels           = { "example.com/rack" = "r${floor(count.index / 40)}", "example.com/role" = "worker" }
}
`, count)
}

// claims only reserve their hosts, unless a line gives an image.
func claims(prefix string, count int, lines string) string {
	return fmt.Sprintf(`
resource "baremetal_host_claim" "c" {
  count         = %d
  name          = "%s${count.index}"
  host_selector = { match_labels = { "example.com/role" = "worker" } }
  %s
}
`, count, prefix, lines)
}

func (c counted) image() string {
	return fmt.Sprintf("image = { url = %q, checksum = %q }\n", c.ImageURL, c.ImageChecksum)
}

func trivialResources(count int) string {
	return fmt.Sprintf(`
resource "terraform_data" "d" {
  count = %d
  input = "d${count.index}"
}
`, count)
}
