# A tenant's servers, deployed by pipeline.sh from a CI job.

terraform {
  required_version = ">= 1.11"
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

provider "baremetal" { # reads IRONIC_ENDPOINT
  namespace = var.namespace
  manager   = "${var.namespace}-pipeline"

  # A job that is killed may lose its state. The next job then takes over its own finished claims, untouched.
  adopt_existing = true
}

variable "namespace" {
  type = string
}

variable "servers" {
  type = set(string)
}

variable "image" {
  type = object({ url = string, checksum = string })
}

variable "join_token" {
  description = "A secret for the first boot. It is in neither the saved plan nor the state."
  type        = string
  sensitive   = true
  ephemeral   = true
}

resource "baremetal_host_claim" "server" {
  for_each = var.servers

  name  = each.key
  image = var.image
  user_data_wo = "#cloud-config\n${yamlencode({
    hostname    = each.key
    write_files = [{ path = "/etc/join-token", permissions = "0600", content = var.join_token }]
  })}"
}

output "hosts" {
  value = { for name, claim in baremetal_host_claim.server : name => claim.host }
}
