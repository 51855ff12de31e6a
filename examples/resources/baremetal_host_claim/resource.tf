resource "baremetal_host_claim" "web1" {
  namespace = "web"
  name      = "web1"

  host_selector = {
    match_labels = { "example.com/rack" = "r1" }
    hardware     = { min_ram_mebibytes = 32768 }
  }
  image = {
    url      = "http://192.0.2.1/debian.qcow2"
    checksum = "http://192.0.2.1/SHA256SUMS"
  }
  user_data_wo = <<-YAML
    #cloud-config
    hostname: web1
  YAML
}
