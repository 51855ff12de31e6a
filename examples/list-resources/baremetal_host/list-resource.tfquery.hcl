# terraform query -generate-config-out=hosts.tf
list "baremetal_host" "fleet" {
  provider = baremetal
  limit    = 5000
}

list "baremetal_host" "rack" {
  provider = baremetal

  config {
    namespace      = "infra"
    label_selector = "example.com/rack=r1"
  }
}
