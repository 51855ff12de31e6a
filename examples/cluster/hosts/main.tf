terraform {
  required_version = ">= 1.11"
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

provider "baremetal" {}

variable "gateways" {
  description = "Each rack is a subnet of its own, with this router."
  type        = map(string)
  default     = { r1 = "198.51.100.1", r2 = "198.51.100.65", r3 = "198.51.100.129" }
}

variable "machines" {
  type = map(object({ rack = string, bmc = string, address = string }))
  default = {
    r1n1 = { rack = "r1", bmc = "redfish-virtualmedia://192.0.2.11/redfish/v1/Systems/1", address = "198.51.100.11/26" }
    r1n2 = { rack = "r1", bmc = "redfish-virtualmedia://192.0.2.12/redfish/v1/Systems/1", address = "198.51.100.12/26" }
    r2n1 = { rack = "r2", bmc = "redfish-virtualmedia://192.0.2.21/redfish/v1/Systems/1", address = "198.51.100.71/26" }
    r2n2 = { rack = "r2", bmc = "redfish-virtualmedia://192.0.2.22/redfish/v1/Systems/1", address = "198.51.100.72/26" }
    r3n1 = { rack = "r3", bmc = "redfish-virtualmedia://192.0.2.31/redfish/v1/Systems/1", address = "198.51.100.131/26" }
  }
}

variable "bmc_password" {
  type      = string
  ephemeral = true
}

resource "baremetal_host" "machine" {
  for_each = var.machines

  name      = each.key
  bmc       = { address = each.value.bmc, username = "admin", password_wo = var.bmc_password }
  labels    = { "example.com/rack" = each.value.rack }
  addresses = { cluster = { address = each.value.address, gateway = var.gateways[each.value.rack] } }
}
