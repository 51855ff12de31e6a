terraform {
  required_version = ">= 1.11"
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

# OS_CLOUD names an application credential of a member of the project.
provider "baremetal" {}

variable "image" {
  type = object({ url = string, checksum = string })
}

# From `openstack port create --network NETWORK frontend`, or from an openstack_networking_port_v2.
variable "port" {
  type = object({ id = string, address = string })
}

resource "baremetal_host_claim" "frontend" {
  name  = "frontend"
  image = var.image
  vifs  = [var.port.id]

  # If a link has no mtu, Ironic replaces all of this with what Neutron knows.
  network_data = provider::baremetal::network_data({
    links = [{ name = "uplink", host_interface = "boot", mtu = 1500, addresses = [var.port.address] }]
  })
  user_data_wo = "#cloud-config\nhostname: frontend\n"
}

output "host" {
  value = baremetal_host_claim.frontend.host
}
