# A module that enrols a server and installs it, with tests that need no Ironic. Run `terraform test` or `tofu test`.

terraform {
  required_version = ">= 1.11"
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

variable "name" {
  type = string
}

variable "bmc_address" {
  type = string
}

variable "bmc_password" {
  type      = string
  sensitive = true
  ephemeral = true
}

variable "address" {
  description = "The installed system's address, with its prefix length."
  type        = string
}

resource "baremetal_host" "this" {
  name = var.name
  bmc = {
    address             = var.bmc_address
    username            = "admin"
    password_wo         = var.bmc_password
    password_wo_version = "1"
  }
}

resource "baremetal_host_claim" "this" {
  name          = var.name
  host_selector = { name = baremetal_host.this.id }
  image         = { url = "http://192.0.2.1/debian.qcow2", checksum = "http://192.0.2.1/SHA256SUMS" }
  user_data_wo  = "#cloud-config\nhostname: ${var.name}\n"
  network_data = provider::baremetal::network_data({
    links = [{ name = "uplink", host_interface = "boot", addresses = [var.address] }]
  })
}

output "summary" {
  value = "${baremetal_host_claim.this.host} has ${baremetal_host_claim.this.hardware.cpu.count} CPUs"
}
