# The host stays off until this resource is destroyed.
resource "baremetal_power_hold" "fence" {
  host = "infra/r1n1"
  key  = "fencing"
}
