# What `make snapshot-state` applies. It has every resource, and hosts in the states that last. Each snapshot keeps a
# copy, so this file can follow the schema.

terraform {
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

provider "baremetal" {
  namespace = "infra"
  manager   = "site"
}

variable "lab" {
  type = object({ bmc_address = string, mac = string, image_url = string, image_checksum = string, iso_url = string, bios_url = string })
}

variable "bmc_password" {
  type      = string
  ephemeral = true
}

resource "baremetal_manager" "this" {}

resource "baremetal_host" "server" {
  name        = "server"
  description = "Inspected, claimed and installed"
  bmc = {
    address             = var.lab.bmc_address
    username            = "admin"
    password_wo         = var.bmc_password
    password_wo_version = "1"
  }
  boot_mac_address  = var.lab.mac
  architecture      = "x86_64"
  labels            = { "example.com/rack" = "r1" }
  root_device_hints = { min_size_gigabytes = 100 }
  inspect_trigger   = "1"
  unpark_trigger    = "1"
  erase_trigger     = "1"
  erase_mode        = "metadata"
  preprovisioning_network_data = provider::baremetal::network_data({
    links = [{ name = "eno1", mac_address = var.lab.mac, dhcp4 = true }]
  })

  raid                = { hardware_volumes = [{ level = 1, name = "system", controller = 1, physical_disks = [0, 1] }] }
  firmware_components = [{ component = "bios", url = var.lab.bios_url }]
  update_policy       = { firmware_settings = "on_reboot" }
  # A new simulated server's value, since the test loads the records onto one.
  firmware_settings = { Hyperthreading = "Enabled" }
}

resource "baremetal_host" "fake" {
  for_each = toset(["free", "held", "reserved", "external", "detached", "paused", "cordoned"])

  name                   = each.key
  ironic                 = { driver = "fake-hardware", resource_class = "small", properties = { vendor = "lab" } }
  inspection_mode        = "disabled"
  online                 = each.key == "free" ? true : null
  reboot_trigger         = "1"
  externally_provisioned = each.key == "external"
  detached               = each.key == "detached"
  paused                 = each.key == "paused"
  cordoned               = each.key == "cordoned"
}

resource "baremetal_host" "lent" {
  name            = "lent"
  ironic          = { driver = "fake-hardware" }
  inspection_mode = "disabled"
  lessee          = "0123456789abcdef0123456789abcdef"
  ports = {
    "00:00:5e:00:53:10" = { physical_network = "physnet1", group = "bond0", switch = { id = "00:00:5e:00:53:01", port = "1", name = "tor" } }
    "00:00:5e:00:53:11" = { physical_network = "physnet1", group = "bond0", pxe = false }
  }
  port_groups = { bond0 = { mode = "802.3ad", properties = { miimon = 100 } } }
}

resource "baremetal_namespace" "web" {
  name   = "web"
  labels = { tier = "prod" }
}

resource "baremetal_host_deploy_policy" "web" {
  name                  = "web"
  allows_detached_mode  = true
  host_claim_namespaces = { names = ["web"], name_matches = "^w", has_labels = [{ name = "tier", value = "prod" }] }
}

resource "baremetal_host_deploy_policy" "quota" {
  name                  = "quota"
  host_claim_namespaces = { names = ["batch"] }
  host_selector = {
    match_labels      = { pool = "batch" }
    match_expressions = [{ key = "example.com/rack", operator = "NotIn", values = ["r1"] }]
  }
  max_hosts = 2
}

resource "baremetal_host_claim" "installed" {
  depends_on = [baremetal_host.server, baremetal_namespace.web, baremetal_host_deploy_policy.web]

  namespace           = "web"
  name                = "installed"
  host_selector       = { match_labels = { "example.com/rack" = "r1" }, hardware = { min_cpus = 2 } }
  image               = { url = var.lab.image_url, checksum = var.lab.image_checksum }
  user_data_wo        = "#cloud-config"
  meta_data           = jsonencode({ role = "web" })
  reboot_trigger      = "1"
  reprovision_trigger = "1"
  protected           = true
  on_release_failure  = "abandon"
}

resource "baremetal_host_claim" "reserved" {
  name          = "reserved"
  host_selector = { name = baremetal_host.fake["reserved"].id }

  # With no system on the host, nothing is probed or drained.
  group      = { name = "spares", max_unavailable = 2 }
  ready_when = { tcp = "127.0.0.1:22", timeout = "5m" }
  drain      = {}
}

resource "baremetal_data_image" "config" {
  host       = baremetal_host_claim.installed.host
  install_id = baremetal_host_claim.installed.install_id
  url        = var.lab.iso_url
}

resource "baremetal_host" "rescued" {
  name                   = "rescued"
  ironic                 = { driver = "fake-hardware" }
  inspection_mode        = "disabled"
  externally_provisioned = true
  online                 = true
}

resource "baremetal_rescue" "fix" {
  host                = baremetal_host.rescued.id
  password_wo         = var.bmc_password
  password_wo_version = "1"
}

resource "baremetal_power_hold" "fence" {
  host = baremetal_host.fake["held"].id
  key  = "node-fencing.v1"
}

# Paused, so that it needs no cluster. It keeps nothing in Ironic.
resource "baremetal_node_labels" "racks" {
  prefixes = ["example.com"]
  triggers = baremetal_host.server.labels
  paused   = true
}
