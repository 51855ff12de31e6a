resource "baremetal_host" "db1" {
  namespace = "infra"
  name      = "db1"

  bmc = {
    address     = "redfish-virtualmedia://192.0.2.11/redfish/v1/Systems/1"
    username    = "admin"
    password_wo = var.bmc_password
  }

  # Building or changing these erases every disk.
  raid = {
    hardware_volumes = [
      { name = "system", level = "1", size_gibibytes = 200, rotational = false },
      { name = "data", level = "5", controller = "RAID.1", physical_disks = ["Disk.2", "Disk.3", "Disk.4"] },
    ]
  }
  root_device_hints = { rotational = false }

  firmware_settings   = { Hyperthreading = "Disabled", BootDelaySeconds = 3 }
  firmware_components = [{ component = "bios", url = "http://192.0.2.1/firmware/bios-2.0.bin" }]

  # While a claim holds the host, new settings go with its next reboot. New firmware waits for its release.
  update_policy = { firmware_settings = "on_reboot" }
}
