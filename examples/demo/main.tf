# What `make demo` runs: three servers are enrolled and inspected. Their owner claims two by label and installs them,
# and lends the third to a tenant. Nothing here says how disks are erased.
#
# To pass the third on to another tenant, release it first:
#
#   tofu apply -var tenant=
#   tofu apply -var tenant=green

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

variable "tenant" {
  description = "The namespace that has the third server: blue, green, or empty for none."
  type        = string
  default     = "blue"
}

locals {
  lab     = jsondecode(file(var.lab_file))
  servers = { for i, server in slice(local.lab.servers, 0, 3) : server.name => merge(server, { role = i < 2 ? "web" : "rental" }) }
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

resource "baremetal_host_deploy_policy" "rental" {
  name                  = "rental"
  host_claim_namespaces = { names = ["blue", "green"] }
  host_selector         = { match_labels = { "example.com/role" = "rental" } }
}

# A claim from another namespace than its host's is a tenant's, so its release erases the disks in full.
# Each tenant gets an instance of its own, because a change of namespace would keep the host and its data.
resource "baremetal_host_claim" "tenant" {
  for_each   = toset(compact([var.tenant]))
  depends_on = [baremetal_host.server, baremetal_host_deploy_policy.rental]

  namespace    = each.key
  name         = "app"
  image        = { url = local.lab.image_url, checksum = local.lab.image_checksum }
  user_data_wo = <<-YAML
    #cloud-config
    hostname: ${each.key}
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
    for claim in concat(baremetal_host_claim.web, values(baremetal_host_claim.tenant)) :
    claim.id => { host = claim.host, state = claim.provisioning_state, powered_on = claim.powered_on, erase_at_release = claim.release_erase_mode }
  }
}
