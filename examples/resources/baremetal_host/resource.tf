variable "bmc_password" {
  type      = string
  ephemeral = true
}

resource "baremetal_host" "r1n1" {
  namespace = "infra"
  name      = "r1n1"

  bmc = {
    address             = "redfish-virtualmedia://192.0.2.10/redfish/v1/Systems/1"
    username            = "admin"
    password_wo         = var.bmc_password
    password_wo_version = "1" # change it to send the password again
  }
  boot_mac_address  = "52:54:00:00:00:01"
  root_device_hints = { rotational = false }
  labels            = { "example.com/rack" = "r1" }
}
