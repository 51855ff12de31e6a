# Each host's rack label is kept on the Kubernetes Node that has the host's name.
# To try it, start the lab with `go run ./lab up -kubernetes`.

terraform {
  required_version = ">= 1.11"
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

variable "lab_file" {
  description = "The file that the lab writes."
  type        = string
  default     = "../../.lab/lab.json"
}

variable "namespace" {
  description = "The namespace of the hosts."
  type        = string
  default     = "default"
}

variable "racks" {
  description = "Each server's rack. Change one and apply, and its Node follows."
  type        = map(string)
  default     = { server1 = "r1", server2 = "r1", server3 = "r2" }
}

locals {
  lab     = jsondecode(file(var.lab_file))
  servers = { for server in local.lab.servers : server.name => server }
}

provider "baremetal" {
  endpoint   = local.lab.ironic_endpoint
  namespace  = var.namespace
  kubernetes = { config_path = local.lab.kubeconfig }
}

resource "baremetal_host" "server" {
  for_each = var.racks

  name = each.key
  bmc = {
    address             = local.servers[each.key].bmc_address
    username            = local.servers[each.key].username
    password_wo         = local.servers[each.key].password
    password_wo_version = "1"
  }
  boot_mac_address = local.servers[each.key].mac
  inspection_mode  = "disabled"
  labels           = { "example.com/rack" = each.value }
}

resource "baremetal_node_labels" "racks" {
  prefixes  = ["example.com"]
  namespace = var.namespace
  triggers  = { for name, host in baremetal_host.server : name => jsonencode(host.labels) }
}

# Inside the check block, the data source would show as a change in every plan.
data "baremetal_node_sync" "racks" {
  prefixes   = ["example.com"]
  namespace  = var.namespace
  depends_on = [baremetal_node_labels.racks]
}

check "every_host_has_a_node" {
  assert {
    condition     = length(data.baremetal_node_sync.racks.nodes) == length(var.racks)
    error_message = join("\n", data.baremetal_node_sync.racks.skipped[*].message)
  }
}
