terraform {
  required_version = ">= 1.11"
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

# The endpoint comes from IRONIC_ENDPOINT.
provider "baremetal" {
  namespace = "batch"
  manager   = "batch"
}

variable "image" {
  type = object({ url = string, checksum = string })
}

resource "baremetal_host_claim" "worker" {
  name = "worker"
  host_selector = {
    match_expressions = [{ key = "example.com/rack", operator = "NotIn", values = ["r1"] }]
    hardware          = { min_cpus = 8, min_ram_mebibytes = 32768 }
  }
  image            = var.image
  reprovision_mode = "clean"
}

output "host" {
  value = baremetal_host_claim.worker.host
}
