terraform {
  required_version = ">= 1.11"
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

# The endpoint comes from IRONIC_ENDPOINT.
provider "baremetal" {
  namespace = "web"
  manager   = "web"
}

variable "image" {
  type = object({ url = string, checksum = string })
}

resource "baremetal_host_claim" "frontend" {
  name          = "frontend"
  host_selector = { match_labels = { "example.com/rack" = "r1" } }
  image         = var.image
  user_data_wo  = "#cloud-config\nhostname: frontend\n"
}

output "host" {
  value = baremetal_host_claim.frontend.host
}
