terraform {
  required_version = ">= 1.11"
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

# The endpoint comes from IRONIC_ENDPOINT. A drain finds the cluster as kubectl does.
provider "baremetal" {}

locals {
  # The interfaces and the address are named, so the same data fits whichever host a claim takes.
  network_data = provider::baremetal::network_data({
    links = [for interface in var.network.interfaces : { name = interface, host_interface = interface }]
    bonds = [{ name = "bond0", links = var.network.interfaces, mode = "802.3ad" }]
    vlans = [{ link = "bond0", id = var.network.vlan, host_address = "cluster" }]
  })
}

resource "baremetal_host_claim" "control_plane" {
  for_each = toset(["cp1", "cp2", "cp3"])

  name           = each.key
  image          = var.control_plane_image
  meta_data      = jsonencode({ local-hostname = each.key })
  network_data   = local.network_data
  user_data_wo   = var.user_data
  reboot_trigger = var.reboot_waves.control_plane

  # No two share a rack, and one at a time goes down.
  group      = { name = "control-plane", spread_by = "example.com/rack", max_per_domain = 1 }
  ready_when = { tcp = "{cluster}:${var.ready_ports.control_plane}", stable_for = var.stable_for }
}

resource "baremetal_host_claim" "worker" {
  for_each = var.workers

  name           = each.key
  image          = var.worker_image
  meta_data      = jsonencode({ local-hostname = each.key })
  network_data   = local.network_data
  user_data_wo   = var.user_data
  reboot_trigger = var.reboot_waves.workers

  group      = { name = "workers", spread_by = "example.com/rack", max_unavailable = 2 }
  ready_when = { tcp = "{cluster}:${var.ready_ports.workers}", kubernetes_node = var.kubernetes }
  drain      = var.kubernetes ? {} : null

  # The control plane takes its racks first, rolls first, and is destroyed last.
  depends_on = [baremetal_host_claim.control_plane]
}
