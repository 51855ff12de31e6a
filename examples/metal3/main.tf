# Takes over the hosts of a Metal3 cluster from its exported manifests. No running machine is rebooted.
# The guide "Moving from Metal3" has the steps.

terraform {
  required_version = ">= 1.11"
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

variable "hosts_file" {
  description = "What `kubectl get baremetalhosts -o yaml` printed once the hosts were detached."
  type        = string
  default     = "hosts.yaml"
}

variable "secrets_file" {
  description = "What `kubectl get secrets -o yaml` printed for the Secrets that those hosts name."
  type        = string
  default     = "secrets.yaml"
}

variable "claims" {
  description = "False for the first apply. True from then on, to import each system that Metal3 installed as a claim."
  type        = bool
}

variable "new_hosts" {
  description = "The ids of a later batch, for its first apply: they are enrolled, and the next apply imports their claims."
  type        = set(string)
  default     = []
}

variable "root_disks" {
  description = "By host id, the serial number of the disk that its system is on. A rebuild needs it if Metal3's hints name no serial number or WWN."
  type        = map(string)
  default     = {}
}

variable "detached" {
  description = "True on the way back to Metal3, so that a destroy leaves every machine as it is."
  type        = bool
  default     = false
}

# Set IRONIC_ENDPOINT, and IRONIC_USERNAME and IRONIC_PASSWORD if Ironic needs them.
provider "baremetal" {
  manager = "from-metal3"
}

locals {
  hosts   = { for h in yamldecode(file(var.hosts_file)).items : "${h.metadata.namespace}/${h.metadata.name}" => h }
  secrets = { for s in yamldecode(file(var.secrets_file)).items : "${s.metadata.namespace}/${s.metadata.name}" => try(s.data, {}) }

  # Metal3 keeps a host with no BMC details as "unmanaged".
  has_bmc = { for id, h in local.hosts : id => try(h.spec.bmc.address != "" && h.spec.bmc.credentialsName != "", false) }
  logins  = { for id, h in local.hosts : id => try(local.secrets["${h.metadata.namespace}/${h.spec.bmc.credentialsName}"], {}) }
  # The status has the hints that were used, including the ones that Metal3 filled in.
  hints = { for id, h in local.hosts : id => try(h.status.provisioning.rootDeviceHints, h.spec.rootDeviceHints, null) }

  # Only a host that Metal3 itself calls available is free. Any other may hold somebody's data.
  free = {
    for id, h in local.hosts : id => h
    if try(h.status.provisioning.state, "") == "available" && !can(h.spec.consumerRef.name) && !can(h.spec.image.url)
  }
  claimed = {
    for id, h in local.hosts : id => h
    if var.claims && !contains(var.new_hosts, id) && try(h.status.provisioning.state, "") == "provisioned"
  }

  config_drives = {
    for id, h in local.claimed : id => {
      for key in ["userData", "metaData", "networkData"] : key => lookup(local.secrets, "${h.metadata.namespace}/${h.spec[key].name}", {})
      if can(h.spec[key].name)
    }
  }
  drive_text = {
    for id, drive in local.config_drives : id => { for key, data in drive : key => try(base64decode(data[key]), base64decode(data.value), null) }
  }
}

resource "baremetal_host" "host" {
  for_each = local.hosts

  namespace   = each.value.metadata.namespace
  name        = each.value.metadata.name
  labels      = try(each.value.metadata.labels, null)
  description = try(each.value.spec.description, null)
  bmc = {
    address                          = each.value.spec.bmc.address
    username                         = trimspace(base64decode(local.logins[each.key].username))
    password_wo                      = sensitive(trimspace(base64decode(local.logins[each.key].password)))
    password_wo_version              = "1"
    disable_certificate_verification = try(each.value.spec.bmc.disableCertificateVerification, null)
  }
  boot_mac_address        = try(each.value.spec.bootMACAddress, null)
  boot_mode               = try(each.value.spec.bootMode, null)
  architecture            = try(each.value.spec.architecture, null)
  online                  = each.value.spec.online
  disable_power_off       = try(each.value.spec.disablePowerOff, null)
  automated_cleaning_mode = try(each.value.spec.automatedCleaningMode, "") == "disabled" ? "disabled" : null # else a tenant gets a full erase
  inspection_mode = (
    try(each.value.metadata.annotations["inspect.metal3.io"], "") == "disabled" ? "disabled" : try(each.value.spec.inspectionMode, null)
  )
  root_device_hints = local.hints[each.key] == null ? null : {
    device_name          = try(local.hints[each.key].deviceName, null)
    hctl                 = try(local.hints[each.key].hctl, null)
    model                = try(local.hints[each.key].model, null)
    vendor               = try(local.hints[each.key].vendor, null)
    serial_number        = try(local.hints[each.key].serialNumber, null)
    wwn                  = try(local.hints[each.key].wwn, null)
    wwn_with_extension   = try(local.hints[each.key].wwnWithExtension, null)
    wwn_vendor_extension = try(local.hints[each.key].wwnVendorExtension, null)
    min_size_gigabytes   = try(local.hints[each.key].minSizeGigabytes, null)
    rotational           = try(local.hints[each.key].rotational, null)
  }

  externally_provisioned = !contains(keys(local.free), each.key) && !contains(keys(local.claimed), each.key)
  detached               = var.detached

  lifecycle {
    precondition {
      condition     = local.has_bmc[each.key]
      error_message = "${each.key} has no bmc.address or no bmc.credentialsName, so Ironic cannot reach it. Give it both, or leave it out of the export."
    }
    precondition {
      condition     = !local.has_bmc[each.key] || can(local.logins[each.key].username) && can(local.logins[each.key].password)
      error_message = "${var.secrets_file} has no Secret ${try(each.value.spec.bmc.credentialsName, "")} with the username and password of ${each.key}. Export the Secrets of its namespace."
    }
    precondition {
      condition     = !local.has_bmc[each.key] || try(each.value.status.operationalStatus, "") == "detached"
      error_message = "Metal3 still manages ${each.key}. Detach it, wait for its operational status to say so, and export the hosts again."
    }
    precondition {
      condition     = try(each.value.spec.image.format, "") != "live-iso"
      error_message = "${each.key} runs a live ISO, which Ironic may eject when it adopts the host. Leave it out of the export."
    }
  }
}

import {
  for_each = local.claimed

  to = baremetal_host_claim.system[each.key]
  id = each.key
}

resource "baremetal_host_claim" "system" {
  for_each = local.claimed

  namespace     = each.value.metadata.namespace
  name          = each.value.metadata.name
  host_selector = { name = baremetal_host.host[each.key].id }
  online        = each.value.spec.online
  image = !can(each.value.spec.image.url) ? null : {
    url           = each.value.spec.image.url
    checksum      = try(each.value.spec.image.checksum, null)
    checksum_type = try(each.value.spec.image.checksumType, null)
    format        = try(each.value.spec.image.format, null)
  }
  custom_deploy     = try({ method = each.value.spec.customDeploy.method }, null)
  root_device_hints = try({ serial_number = var.root_disks[each.key] }, null)

  # These are for the next install.
  user_data_wo = sensitive(lookup(local.drive_text[each.key], "userData", null))
  meta_data    = lookup(local.drive_text[each.key], "metaData", null)
  network_data = lookup(local.drive_text[each.key], "networkData", null)

  # Destroying a claim erases its host, and claims = false would destroy them all.
  lifecycle {
    prevent_destroy = true

    precondition {
      condition     = !contains([for text in local.drive_text[each.key] : text == null], true)
      error_message = "${var.secrets_file} lacks the ${join(" and ", [for key, text in local.drive_text[each.key] : key if text == null])} of ${each.key}. Export the Secrets of its namespace."
    }
  }
}
