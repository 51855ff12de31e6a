variable "servers" {
  description = "The delivery, by name. switch and port say where the cable of the boot interface belongs."
  type        = map(object({ bmc_address = string, username = string, mac = string, switch = string, port = string }))
}

variable "bmc_passwords" {
  type      = map(string)
  ephemeral = true
}

variable "repairs" {
  description = "The last repair ticket of a server. A new one inspects and tests that server again."
  type        = map(string)
  default     = {}
}

variable "burn_in" {
  description = "How long each test runs. A test of the disks erases them."
  type        = object({ cpu = optional(string), memory = optional(string), disk = optional(string) })
  default     = { cpu = "30m", memory = "1h" }
}

variable "image" {
  type = object({ url = string, checksum = string })
}
