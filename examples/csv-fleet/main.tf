# Enrols a fleet from a spreadsheet's CSV export. One row is one host, and its name is its key: rows can be sorted,
# added and removed freely. Removing or renaming a row destroys that host, which never erases a disk.

terraform {
  required_version = ">= 1.11"
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

provider "baremetal" { # reads IRONIC_ENDPOINT
  namespace = "infra"
  manager   = "fleet"
}

variable "csv_file" {
  description = "Has the columns Name, BMC address, BMC user, MAC address and Rack, in any order and letter case, among any others."
  type        = string
  default     = "fleet.csv"
}

variable "bmc_passwords" {
  description = "By host name, in lower case. They stay out of the spreadsheet, the plan and the state."
  type        = map(string)
  sensitive   = true
  ephemeral   = true
}

variable "inspection_mode" {
  description = "`agent` boots each machine once, `fast` asks its Redfish BMC, and `disabled` does neither."
  type        = string
  default     = "agent"
}

resource "baremetal_host" "fleet" {
  # A file that cannot be read stops the plan, so no host is destroyed for it.
  for_each = provider::baremetal::read_csv(filebase64(var.csv_file), {
    key          = "name"
    required     = ["bmc_address"]
    may_be_empty = ["bmc_user", "mac_address", "rack"]
  })

  name = each.key
  bmc = {
    address             = each.value.bmc_address # a bare address, with or without a port, means IPMI
    username            = each.value.bmc_user
    password_wo         = var.bmc_passwords[each.key]
    password_wo_version = "1"
  }
  # The provider reads every usual spelling of a MAC address. With none, inspection finds it.
  boot_mac_address = each.value.mac_address
  labels           = each.value.rack == null ? {} : { "example.com/rack" = lower(each.value.rack) }
  inspection_mode  = var.inspection_mode
}

output "hosts" {
  value = { for name, host in baremetal_host.fleet : name => host.provisioning_state }
}
