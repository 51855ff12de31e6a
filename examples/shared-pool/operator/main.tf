terraform {
  required_version = ">= 1.11"
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

# The endpoint comes from IRONIC_ENDPOINT.
provider "baremetal" {
  namespace = "infra"
  manager   = "operator"
}

variable "servers" {
  type = map(object({ bmc_address = string, username = string, mac = string, rack = string }))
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
  labels           = { "example.com/rack" = each.value.rack }
}

resource "baremetal_namespace" "web" {
  name   = "web"
  labels = { tier = "prod" }
}

resource "baremetal_host_deploy_policy" "production" {
  name                  = "production"
  host_claim_namespaces = { has_labels = [{ name = "tier", value = "prod" }] }
  allows_detached_mode  = true
}

resource "baremetal_host_deploy_policy" "batch" {
  name                  = "batch"
  host_claim_namespaces = { name_matches = "^batch(-.+)?$" }
}
