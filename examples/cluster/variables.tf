variable "control_plane_image" {
  type = object({ url = string, checksum = string })
}

variable "worker_image" {
  type = object({ url = string, checksum = string })
}

variable "workers" {
  description = "The workers' names."
  type        = set(string)
  default     = ["w1", "w2"]
}

variable "network" {
  description = "The interfaces are names from the hosts' hardware.nics."
  type        = object({ vlan = number, interfaces = list(string) })
  default     = { vlan = 100, interfaces = ["eno1", "eno2"] }
}

variable "user_data" {
  type      = string
  default   = null
  ephemeral = true
}

variable "ready_ports" {
  description = "A node is up once this port answers: by default the API server's, and the kubelet's."
  type        = object({ control_plane = number, workers = number })
  default     = { control_plane = 6443, workers = 10250 }
}

variable "stable_for" {
  description = "How long a control-plane node must answer before the next goes down, so that etcd catches up."
  type        = string
  default     = "1m"
}

variable "kubernetes" {
  description = "Set this once the cluster is up. Workers are then drained, and are ready when their Nodes are."
  type        = bool
  default     = false
}

variable "reboot_waves" {
  description = "A new value reboots those nodes in turn, with any firmware that waits for a reboot."
  type        = object({ control_plane = optional(string), workers = optional(string) })
  default     = {}
}
