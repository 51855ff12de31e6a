terraform {
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

variable "host_name" { type = string }
variable "bmc_address" { type = string }
variable "bmc_username" { type = string }
variable "bmc_password" { type = string }
variable "macs" { type = list(string) }
variable "image_url" { type = string }
variable "checksums_url" { type = string }

variable "install" {
  description = "Names an install, so that its report can be told from an earlier one. Empty for no claim."
  type        = string
}

variable "burn_in" {
  description = "How long each test of the machine runs. Null for no tests."
  type        = object({ cpu = string, memory = string })
}

# The variables that make site prints say where Ironic is, and how to log in.
provider "baremetal" {}

resource "baremetal_host" "machine" {
  name = var.host_name
  bmc = {
    address             = var.bmc_address
    username            = var.bmc_username
    password_wo         = var.bmc_password
    password_wo_version = "1"
  }
  boot_mac_address = var.macs[0]
  burn_in          = var.burn_in
  labels           = { rack = "r7" }
  addresses        = { cluster = { address = "198.51.100.10/24" } }
}

# There are no root device hints, and the two disks are equal.
resource "baremetal_host_claim" "system" {
  count      = var.install == "" ? 0 : 1
  depends_on = [baremetal_host.machine]

  name                = "system"
  image               = { url = var.image_url, checksum = var.checksums_url, format = "qcow2" }
  reprovision_trigger = var.install

  network_data = provider::baremetal::network_data({
    links = [{ name = "a", mac_address = var.macs[0] }, { name = "b", mac_address = var.macs[1] }]
    bonds = [{ name = "bond0", links = ["a", "b"], mode = "active-backup" }]
    vlans = [{ link = "bond0", id = 100, host_address = ["cluster"] }]
  })

  user_data_wo = <<-YAML
    ## template: jinja
    #cloud-config
    runcmd:
      - |
        printf '\nlab-report ${var.install}: {"hostname": "%s", "rack": "%s", "address": "%s", "root_disk": "%s", "links": %s}\n' \
          "$(uname -n)" "{{ ds.meta_data.host_labels['rack'] }}" "{{ ds.meta_data.host_addresses.cluster }}" \
          "$(lsblk --nodeps --noheadings --output SERIAL "/dev/$(lsblk --noheadings --output PKNAME /dev/disk/by-label/root)")" \
          "$(ip -json -details address)" >/dev/ttyS0
  YAML
}

output "hardware" {
  value = baremetal_host.machine.hardware
}

output "burn_in_passed" {
  value = anytrue([for c in baremetal_host.machine.conditions : c.type == "BurnInPassed" && c.status == "True"])
}
