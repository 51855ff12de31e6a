resource "baremetal_host_claim" "web1" {
  name  = "web1"
  image = { url = "http://192.0.2.1/debian.qcow2", checksum = "http://192.0.2.1/SHA256SUMS" }

  # MAC addresses belong to one machine, so the claim names its host.
  host_selector = { name = "infra/r1n1" }

  network_data = provider::baremetal::network_data({
    links = [
      { name = "eno1", mac_address = "52:54:00:00:00:01" },
      { name = "eno2", mac_address = "52:54:01:00:00:01" },
    ]
    bonds = [{ name = "bond0", links = ["eno1", "eno2"], mode = "802.3ad" }]
    vlans = [{
      link      = "bond0"
      id        = 100
      addresses = ["198.51.100.10/24", "2001:db8::10/64"]
      routes    = [{ to = "default", via = "198.51.100.1" }]
    }]
    dns_servers = ["198.51.100.53"]
  })
}
