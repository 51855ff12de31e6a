# What `make demo` runs: three servers are enrolled and inspected, and two of them are claimed by label and installed.

terraform {
  required_version = ">= 1.11"
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

variable "lab_file" {
  description = "The file that `make lab-up` writes."
  type        = string
  default     = "../../.lab/lab.json"
}

locals {
  lab     = jsondecode(file(var.lab_file))
  servers = { for i, server in slice(local.lab.servers, 0, 3) : server.name => merge(server, { role = i < 2 ? "web" : "spare" }) }
}

provider "baremetal" {
  endpoint = local.lab.ironic_endpoint
}

resource "baremetal_host" "server" {
  for_each = local.servers

  name = each.key
  bmc = {
    address             = each.value.bmc_address
    username            = each.value.username
    password_wo         = each.value.password
    password_wo_version = "1"
  }
  boot_mac_address = each.value.mac
  labels           = { "example.com/role" = each.value.role }
}

resource "baremetal_host_claim" "web" {
  count      = 2
  depends_on = [baremetal_host.server]

  name          = "web${count.index + 1}"
  host_selector = { match_labels = { "example.com/role" = "web" } }
  image         = { url = local.lab.image_url, checksum = local.lab.image_checksum }
  user_data_wo  = <<-YAML
    #cloud-config
    hostname: web${count.index + 1}
  YAML
}

output "hardware" {
  value = {
    for name, host in baremetal_host.server :
    name => "${host.hardware.cpu.count} CPUs, ${host.hardware.ram_mebibytes / 1024} GiB, ${length(host.hardware.storage)} disks"
  }
}

output "claims" {
  value = {
    for claim in baremetal_host_claim.web :
    claim.id => { host = claim.host, state = claim.provisioning_state, powered_on = claim.powered_on }
  }
}
