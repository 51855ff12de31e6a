terraform {
  required_version = ">= 1.11"
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

variable "ironic_password" {
  type      = string
  ephemeral = true
}

# A standalone Ironic. Leave out username and password if it has no authentication.
provider "baremetal" {
  endpoint = "https://ironic.example:6385"
  username = "operator"
  password = var.ironic_password
  ca_cert  = "ironic-ca.pem"

  namespace = "infra"
  manager   = "infra-team" # give each state its own
}

# An Ironic behind Keystone. The credentials come from clouds.yaml, and the endpoint from the catalogue.
provider "baremetal" {
  alias = "openstack"
  cloud = "metal"
}
