resource "baremetal_host_claim" "web1" {
  name  = "web1"
  image = { url = "http://192.0.2.1/debian.qcow2", checksum = "http://192.0.2.1/SHA256SUMS" }
}

resource "baremetal_data_image" "config" {
  host = baremetal_host_claim.web1.host
  url  = "http://192.0.2.1/web1-config.iso"

  # Attach it again in the same apply that reinstalls the host.
  install_id = baremetal_host_claim.web1.install_id
}

# For a system that reads its CD only at boot.
resource "baremetal_data_image" "site" {
  host   = "infra/appliance"
  url    = "http://192.0.2.1/site.iso"
  reboot = true
}
