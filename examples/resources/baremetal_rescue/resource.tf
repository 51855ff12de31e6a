# The host runs this ISO until the resource is destroyed. No disk is written.
resource "baremetal_rescue" "fix" {
  host    = "infra/r1n1" # or baremetal_host_claim.NAME.host
  iso_url = "http://192.0.2.1/rescue.iso"
}

variable "rescue_password" {
  type      = string
  ephemeral = true
}

# This one boots Ironic's rescue ramdisk. Log in as the user "rescue".
resource "baremetal_rescue" "ramdisk" {
  host        = "infra/r1n2"
  password_wo = var.rescue_password
}
