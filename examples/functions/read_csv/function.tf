locals {
  # Name;BMC address;Rack;Notes
  # R1N1;192.0.2.11;;new disks
  servers = provider::baremetal::read_csv(filebase64("${path.module}/servers.csv"), {
    key          = "name"
    required     = ["bmc_address"]
    may_be_empty = ["rack"]
  })
  # { r1n1 = { name = "R1N1", bmc_address = "192.0.2.11", rack = null } }
}
