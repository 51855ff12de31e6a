mock_provider "baremetal" {
  mock_resource "baremetal_host" {
    defaults = { id = "default/web1" }
  }

  mock_resource "baremetal_host_claim" {
    defaults = {
      host = "default/web1"
      hardware = {
        cpu           = { count = 64, arch = null, model = null, clock_megahertz = null }
        ram_mebibytes = null
        hostname      = null
        system_vendor = null
        firmware      = null
        gpus          = null
        nics          = []
        storage       = []
      }
    }
  }
}

variables {
  name         = "web1"
  bmc_address  = "redfish://192.0.2.10/redfish/v1/Systems/1"
  bmc_password = "not a real one"
  address      = "198.51.100.10/24"
}

run "one_server" {
  # OpenTofu 1.11.5 cannot tear down an applied mock that has a write-only value. Its plan already has the mocked values.
  command = plan

  assert {
    condition     = jsondecode(baremetal_host_claim.this.network_data).networks[0].ip_address == "198.51.100.10"
    error_message = "The network data lacks the address."
  }

  assert {
    condition     = output.summary == "default/web1 has 64 CPUs"
    error_message = "The summary does not describe the host."
  }
}
