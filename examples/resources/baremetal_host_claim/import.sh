# By id, or by the id, node name or UUID of a host that is claimed or deployed.
terraform import baremetal_host_claim.web1 web/web1
