# Claims of namespace "web" may take the hosts of namespace "infra".
resource "baremetal_host_deploy_policy" "web" {
  namespace             = "infra"
  name                  = "web"
  host_claim_namespaces = { names = ["web"] }
}

# So may those of any "team-" namespace that has the label tier = prod.
resource "baremetal_host_deploy_policy" "teams" {
  namespace = "infra"
  name      = "teams"
  host_claim_namespaces = {
    name_matches = "^team-"
    has_labels   = [{ name = "tier", value = "prod" }]
  }
}

# Namespace "batch" may hold four of the hosts that have the label pool = batch, and no others.
resource "baremetal_host_deploy_policy" "batch" {
  namespace             = "infra"
  name                  = "batch"
  host_claim_namespaces = { names = ["batch"] }
  host_selector         = { match_labels = { pool = "batch" } }
  max_hosts             = 4
}
