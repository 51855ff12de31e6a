terraform {
  required_version = ">= 1.11"
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

provider "baremetal" {} # reads IRONIC_ENDPOINT

variable "server" {
  type = object({ bmc_address = string, bmc_username = string, mac = string })
}

variable "bmc_password" {
  type      = string
  sensitive = true
  ephemeral = true
}

variable "image" {
  type = object({ url = string, checksum = string })
}

variable "ssh_key" {
  type = string
}

resource "baremetal_host" "first" {
  name = "first"
  bmc = {
    address             = var.server.bmc_address
    username            = var.server.bmc_username
    password_wo         = var.bmc_password
    password_wo_version = "1"
  }
  boot_mac_address = var.server.mac
}

resource "baremetal_host_claim" "web" {
  name          = "web"
  host_selector = { name = baremetal_host.first.id }
  image         = var.image
  user_data_wo  = "#cloud-config\n${yamlencode({ ssh_authorized_keys = [var.ssh_key] })}"
}

output "state" {
  value = baremetal_host_claim.web.provisioning_state
}
