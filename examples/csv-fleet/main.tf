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

locals {
  # Excel starts the file with a byte order mark, and pasted cells often end in spaces.
  text = trimprefix(file(var.csv_file), "\uFEFF")
  # Columns that were once used and are now empty have no heading, which csvdecode refuses.
  unnamed = length(regex("^[^\r\n]*?(,*)\r?\n", local.text)[0])
  table = [
    for row in csvdecode(replace(local.text, "/(?m),{${local.unnamed}}\r?$/", "")) :
    { for heading, cell in row : lower(trimspace(heading)) => trimspace(cell) }
  ]
  # A cleared row is exported as a line of commas. Two rows with one name are an error here.
  rows = { for row in local.table : lower(row["name"]) => row if join("", values(row)) != "" }
}

resource "baremetal_host" "fleet" {
  for_each = local.rows

  name = each.key
  bmc = {
    # A bare address, with or without a port, means IPMI.
    address             = each.value["bmc address"]
    username            = each.value["bmc user"]
    password_wo         = var.bmc_passwords[each.key]
    password_wo_version = "1"
  }
  # The provider reads every usual spelling of a MAC address. With none, inspection finds it.
  boot_mac_address = each.value["mac address"] == "" ? null : each.value["mac address"]
  labels           = each.value["rack"] == "" ? {} : { "example.com/rack" = lower(each.value["rack"]) }
  inspection_mode  = var.inspection_mode
}

variable "inspection_mode" {
  description = "`agent` boots each machine once, `fast` asks its Redfish BMC, and `disabled` does neither."
  type        = string
  default     = "agent"
}

output "hosts" {
  value = { for name, host in baremetal_host.fleet : name => host.provisioning_state }
}
