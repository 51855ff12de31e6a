variable "bmc_password" {
  type      = string
  ephemeral = true
}

resource "baremetal_host" "r1n1" {
  name   = "r1n1"
  bmc    = { address = "ipmi://192.0.2.10", username = "admin", password_wo = var.bmc_password }
  labels = { "example.com/rack" = "r1" }
}

resource "baremetal_node_labels" "racks" {
  prefixes = ["example.com"]

  # A change to the host's labels then reaches its Node in the same apply.
  triggers = { r1n1 = jsonencode(baremetal_host.r1n1.labels) }
}
