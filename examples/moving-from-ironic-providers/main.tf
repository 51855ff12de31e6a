terraform {
  required_version = ">= 1.11"
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

provider "baremetal" {} # reads IRONIC_ENDPOINT

variable "servers" {
  description = "By new name. `node` is the node's UUID in Ironic, and `image` is set for a server that is deployed."
  type = map(object({
    node         = string
    bmc_address  = string
    bmc_username = string
    image        = optional(object({ url = string, checksum = string }))
    # The serial number of the disk that its system is on. A rebuild is refused while that disk cannot be told.
    root_disk = optional(string)
  }))
}

locals {
  deployed = { for name, server in var.servers : name => server if server.image != null }
}

import {
  for_each = var.servers
  to       = baremetal_host.server[each.key]
  id       = each.value.node
}

resource "baremetal_host" "server" {
  for_each = var.servers

  name = each.key
  bmc  = { address = each.value.bmc_address, username = each.value.bmc_username }
}

import {
  for_each = local.deployed
  to       = baremetal_host_claim.system[each.key]
  id       = each.value.node
}

resource "baremetal_host_claim" "system" {
  for_each = local.deployed

  name          = each.key
  host_selector = { name = baremetal_host.server[each.key].id }
  image         = each.value.image

  root_device_hints = each.value.root_disk == null ? null : { serial_number = each.value.root_disk }
}
