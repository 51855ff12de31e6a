resource "baremetal_host_claim" "web1" {
  name  = "web1"
  image = { url = "http://192.0.2.1/debian.qcow2", checksum = "http://192.0.2.1/SHA256SUMS" }

  # Any host of the rack will do, if it has both interfaces.
  host_selector = { match_labels = { rack = "r1" } }

  network_data = provider::baremetal::network_data({
    links = [
      { name = "eno1", host_interface = "eno1" },
      { name = "eno2", host_interface = "eno2" },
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
