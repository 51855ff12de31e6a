terraform {
  required_version = ">= 1.11"
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

# The endpoint comes from IRONIC_ENDPOINT.
provider "baremetal" {
  namespace = "gpu"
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

  # By default the ramdisk looks neither for GPUs nor for switch ports.
  ironic = {
    driver_info = {
      kernel_append_params = "%default% ipa-inspection-collectors=default,logs,pci-devices,lldp"
    }
  }

  # The order and the cabling plan. No claim takes a server that falls short.
  expect = {
    min_gpus  = 8
    min_disks = 2
    links = {
      (each.value.mac) = { switch = each.value.switch, port = each.value.port }
    }
  }
  inspect_trigger = lookup(var.repairs, each.key, null)

  # A server that fails is held back too. A repair tests it again.
  burn_in = merge(var.burn_in, { trigger = lookup(var.repairs, each.key, null) })
}

resource "baremetal_host_claim" "train" {
  name  = "train"
  image = var.image
  host_selector = {
    hardware = { min_gpus = 8, gpu_pci_id = "10de:2330", min_nic_gbps = 10 }
  }

  depends_on = [baremetal_host.server]
}
