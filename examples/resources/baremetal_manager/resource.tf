variable "bmc_password" {
  type      = string
  ephemeral = true
}

provider "baremetal" {
  manager = "platform"
}

resource "baremetal_manager" "this" {}

resource "baremetal_host" "r1n1" {
  depends_on     = [baremetal_manager.this]
  take_over_from = "bootstrap"

  namespace = "infra"
  name      = "r1n1"
  bmc = {
    address             = "redfish-virtualmedia://192.0.2.10/redfish/v1/Systems/1"
    username            = "admin"
    password_wo         = var.bmc_password
    password_wo_version = "1"
  }
}
