# terraform query -generate-config-out=claims.tf
list "baremetal_host_claim" "web" {
  provider = baremetal
  limit    = 5000

  config {
    namespace         = "web"
    include_unmanaged = false
  }
}
