locals {
  faults = {
    for name, server in baremetal_host.server : name => [
      for condition in server.conditions : condition.message
      if contains(["HardwareAsExpected", "BurnInPassed"], condition.type) && condition.status != "True"
    ]
  }
}

output "held_back" {
  description = "What to tell the vendor, or whoever cabled the rack."
  value       = { for name, faults in local.faults : name => join(" ", faults) if length(faults) > 0 }
}

output "training_host" {
  value = baremetal_host_claim.train.host
}
