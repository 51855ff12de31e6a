terraform {
  required_version = ">= 1.11"
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

# OS_CLOUD names credentials with the role admin on the system.
provider "baremetal" {
  namespace = "infra"
  manager   = "operator"
}

variable "servers" {
  type = map(object({
    bmc_address = string
    username    = string
    mac         = string
    # The serial number of the disk that systems go on.
    root_disk = optional(string)
    switch    = optional(object({ id = string, port = string }))
    # The project that gets the server, and a Neutron network that it owns.
    project = optional(object({ id = string, network_id = string }))
  }))
}

variable "bmc_passwords" {
  type      = map(string)
  ephemeral = true
}

resource "baremetal_host" "server" {
  for_each = var.servers

  name = each.key
  bmc = {
    address             = each.value.bmc_address
    username            = each.value.username
    password_wo         = var.bmc_passwords[each.key]
    password_wo_version = "1"
  }
  boot_mac_address = each.value.mac
  # A stock Ironic inspects through the BMC only. That does not tell which disk gets the system, so a rebuild needs a hint.
  inspection_mode   = "fast"
  root_device_hints = each.value.root_disk == null ? null : { serial_number = each.value.root_disk }

  ports = {
    (each.value.mac) = { physical_network = "physnet1", switch = each.value.switch }
  }

  lessee = try(each.value.project.id, null)
  # Ironic cleans with the tenant's token, which must see the ports on this network.
  ironic = { driver_info = { cleaning_network = try(each.value.project.network_id, null) } }
}
